package fsa_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// writableGraph has labels below 4, scores of every size, and at most one final arc to a state.
func writableGraph(r *rand.Rand, transducer bool) fsa.Graph {
	final := 1 + r.Int32N(8)
	g := fsa.Graph{States: int(final) + 1, Transducer: transducer}
	for state := range final {
		arcs := make([]fsa.Arc, 1+r.IntN(3))
		for i := range arcs {
			arcs[i] = fsa.Arc{Source: state, Target: r.Int32N(final), Label: r.Int32N(4), Aux: r.Int32N(4)}
		}
		if r.IntN(2) == 0 {
			arcs = append(arcs, fsa.Arc{Source: state, Target: final, Label: -1, Aux: -1})
		}
		for _, arc := range arcs {
			if r.IntN(4) > 0 {
				arc.Score = math.Float32frombits(r.Uint32N(0x7f800000) | r.Uint32N(2)<<31)
			}
			if !transducer {
				arc.Aux = 0
			}
			g.Arcs = append(g.Arcs, arc)
		}
	}
	return g
}

const fourSymbols = "<eps> 0\n#0 1\n[noise] 2\n▁é\u3000 3\n"

func TestWriteThenRead(t *testing.T) {
	r, symbols := rand.New(rand.NewPCG(1, 2)), symbolsOfText(t, fourSymbols)
	for i := range 800 {
		f := fsa.Format{OpenFst: i&1 != 0, Transducer: i&2 != 0}
		if i&4 != 0 {
			f.Symbols = symbols
		}
		if i&8 != 0 {
			f.AuxSymbols = symbols
		}
		g := writableGraph(r, f.Transducer)
		if again := graphOfText(t, textOf(t, g, f), f); !reflect.DeepEqual(again, g) {
			t.Fatalf("in %+v,\n%v came back as\n%v", f, g, again)
		}
	}
}

func TestTextThroughOpenFst(t *testing.T) {
	for _, tool := range []string{"fstcompile", "fstprint"} {
		_, err := exec.LookPath(tool)
		toolchain.Missing(t, err)
	}
	pipe := func(input, tool string, args ...string) string {
		var stderr strings.Builder
		cmd := exec.Command(tool, args...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", tool, err, &stderr)
		}
		return string(output)
	}
	r, symbols := rand.New(rand.NewPCG(3, 4)), symbolsOfText(t, fourSymbols)
	var table strings.Builder
	path := filepath.Join(t.TempDir(), "symbols.txt")
	if err := errors.Join(symbols.Write(&table), os.WriteFile(path, []byte(table.String()), 0o600)); err != nil {
		t.Fatal(err)
	}
	for i := range 16 {
		// Symbols go one way and numbers the other, so that both sides must agree on the table.
		formats := [2]fsa.Format{{OpenFst: true, Transducer: i&1 != 0}}
		kind := fmt.Sprint("--acceptor=", !formats[0].Transducer)
		flags := [2][]string{{kind}, {kind, "--isymbols=" + path, "--osymbols=" + path}}
		formats[1] = formats[0]
		formats[1].Symbols, formats[1].AuxSymbols = symbols, symbols
		in, out := i>>1&1, 1-i>>1&1

		g := writableGraph(r, formats[0].Transducer)
		compiled := pipe(textOf(t, g, formats[in]), "fstcompile", append(flags[in], "--keep_state_numbering")...)
		if again := graphOfText(t, pipe(compiled, "fstprint", flags[out]...), formats[out]); !reflect.DeepEqual(again, g) {
			t.Errorf("%v came back as\n%v", g, again)
		}
	}

	// An untidy text means here what it does to fstcompile.
	const untidy = "4 2 1 2 0.5\n2 1\n0 4 3 3\n4 0.25\n\n2 0 2 0 Infinity\n0\n2 7\n0 Infinity\n"
	tidy := pipe(pipe(untidy, "fstcompile", "--keep_state_numbering"), "fstprint")
	// fstprint also lists the unused states 1 and 3.
	tidy = strings.NewReplacer("1\tInfinity\n", "", "3\tInfinity\n", "").Replace(tidy)
	ours, theirs := strings.Split(textOf(t, graphOfText(t, untidy, openFstTransducer), k2Acceptor), "\n"), strings.Split(textOf(t, graphOfText(t, tidy, openFstTransducer), k2Acceptor), "\n")
	if slices.Sort(ours); !slices.Equal(ours, slices.Sorted(slices.Values(theirs))) {
		t.Errorf("got %q, and through fstcompile %q", ours, theirs)
	}
}

func TestWriteOpenFst(t *testing.T) {
	for k2, want := range map[string]string{
		"":                                       "",
		"2000000000":                             "0 Infinity;",
		"1 2 -1 -1;2":                            "0 Infinity;1;",
		"0 1 2 3 -inf;1 2 -1 -1 1.5;2":           "0 1 2 3 Infinity;1 -1.5;",
		"0 1 -1 -1 1;0 1 -1 -1 2;0 1 -1 -1 3;1;": "0 -1;0 1 0 0 -2;0 1 0 0 -3;1;",
	} {
		g := graphOfText(t, strings.ReplaceAll(k2, ";", "\n"), k2Transducer)
		if text := strings.NewReplacer("\t", " ", "\n", ";").Replace(textOf(t, g, openFstAcceptor)); text != want {
			t.Errorf("%s became %s, not %s", k2, text, want)
		}
	}
}

func TestWriteErrors(t *testing.T) {
	var text strings.Builder
	g := graphOfText(t, "0 1 1 2\n1 2 -1 -1\n2", k2Transducer)
	wantTextError(t, g.Write(&text, fsa.Format{Symbols: new(fsa.Symbols)}), "the label 1 is not in Format.Symbols")
	wantTextError(t, g.Write(&text, fsa.Format{AuxSymbols: symbolsOfText(t, "a 1")}), "the label 2 is not in Format.AuxSymbols")
	wantTextError(t, g.Write(&text, fsa.Format{Symbols: symbolsOfText(t, "-1 1")}), "-1 marks final arcs")
	wantTextError(t, fsa.Graph{States: 1}.Write(&text, k2Acceptor), "1 states")
	wantTextError(t, fsa.Graph{States: 1}.WriteDot(&text, nil, nil), "1 states")
	if text.Len() > 0 {
		t.Errorf("they wrote %q", text.String())
	}

	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, err := range []error{g.Write(closed, k2Acceptor), g.WriteDot(closed, nil, nil), symbolsOfText(t, "a 1").Write(closed)} {
		wantTextError(t, err, "closed pipe")
	}
}

func TestWriteDotEscapes(t *testing.T) {
	var text strings.Builder
	g := graphOfText(t, "0 1 1 2 -0.5\n1 2 3 4\n3", fsa.Format{OpenFst: true, Transducer: true})
	if err := g.WriteDot(&text, symbolsOfText(t, `"]\N 1`+"\n\x1b\xff 3"), symbolsOfText(t, "&lt;é 2")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`0 -> 1 [label="\"]\\N:&amp;lt;é/0.5"]`, `1 -> 2 [label="\\x1b\\xff:4/0"]`} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("there is no %s in\n%s", want, &text)
		}
	}
}
