package fsa_test

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/anywarp/anywarp/fsa"
)

var (
	k2Acceptor        = fsa.Format{}
	k2Transducer      = fsa.Format{Transducer: true}
	openFstAcceptor   = fsa.Format{OpenFst: true}
	openFstTransducer = fsa.Format{OpenFst: true, Transducer: true}
)

func graphOfText(t *testing.T, text string, f fsa.Format) fsa.Graph {
	t.Helper()
	g, err := fsa.Read(strings.NewReader(text), f)
	if err != nil {
		t.Fatalf("reading %q: %v", text, err)
	}
	return g
}

func textOf(t *testing.T, g fsa.Graph, f fsa.Format) string {
	t.Helper()
	var text strings.Builder
	if err := g.Write(&text, f); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func symbolsOfText(t *testing.T, text string) *fsa.Symbols {
	t.Helper()
	symbols, err := fsa.ReadSymbols(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return symbols
}

func wantTextError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v; want one with %q", err, part)
		}
	}
}

func TestRead(t *testing.T) {
	words := symbolsOfText(t, "<eps> 0\n[noise] 1\n7 2\n")
	for _, test := range []struct {
		name       string
		f          fsa.Format
		text, want string // with ; for a line's end, and want in k2's format
	}{
		{"empty", k2Acceptor, " ;# nothing;", ""},
		{"no arcs", k2Acceptor, "3", "3;"},
		{"scores", k2Acceptor, "0 1 5;0 1 6 -inf;0 1 7 -1e50;1 2 -1 +.5E1;2", "0 1 5 0;0 1 6 -inf;0 1 7 -inf;1 2 -1 5;2;"},
		{"final aux", k2Transducer, "0 1 -1 0;0 1 -1 -1 2;1", "0 1 -1 -1 0;0 1 -1 -1 2;1;"},
		{"lists", k2Transducer, "0 0 1 [] 1;0 0 2 [ ];0 0 3 [4] 2;0 0 4 [ 5 ] 3;0 1 -1 [ ];1", "0 0 1 0 1;0 0 2 0 0;0 0 3 4 2;0 0 4 5 3;0 1 -1 -1 0;1;"},
		{"symbols", fsa.Format{Transducer: true, Symbols: words, AuxSymbols: words}, "0 0 7 [noise];0 0 <eps> [ 7 ];0 1 -1 -1;1", "0 0 2 1 0;0 0 0 2 0;0 1 -1 -1 0;1;"},
		{"far state", k2Acceptor, "0 2147483646 -1;2147483646", "0 2147483646 -1 0;2147483646;"},
		{"costs", openFstAcceptor, "0 1 5 1.5;0 1 6 Infinity;1 2", "0 1 5 -1.5;0 1 6 -inf;1 2 -1 -2;2;"},
		{"any order", openFstTransducer, "9 4 1 2;4 0.5;0 9 3 4;9;4 0 5 6;9 0 7 8", "0 2 1 2 0;0 3 -1 -1 0;0 1 7 8 0;1 0 3 4 0;2 3 -1 -1 -0.5;2 1 5 6 0;3;"},
		{"final start", openFstAcceptor, "5 1", "0 1 -1 -1;1;"},
		{"no final", openFstAcceptor, "0 1 2;1 Infinity", "0 1 2 0;2;"},
		{"last cost counts", openFstAcceptor, "0 1 2;1 3;0;1 4;0 Infinity", "0 1 2 0;1 2 -1 -4;2;"},
		{"gaps", openFstAcceptor, "0 2000000000 1;2000000000", "0 1 1 0;1 2 -1 0;2;"},
		{"k2's costs", openFstAcceptor, "0 1 2 0.5;1 2 -1 3;2", "0 1 2 -0.5;1 2 -1 -3;2;"},
	} {
		g := graphOfText(t, strings.ReplaceAll(test.text, ";", "\n"), test.f)
		if text := strings.ReplaceAll(textOf(t, g, k2Acceptor), "\n", ";"); text != test.want {
			t.Errorf("%s: got %s, want %s", test.name, text, test.want)
		}
	}
}

func TestReadAsSaved(t *testing.T) {
	const clean = "0 1 2 0.5\n1 2 -1 0\n2\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := fsa.Graph{States: 3, Arcs: []fsa.Arc{{Target: 1, Label: 2, Score: 0.5}, {Source: 1, Target: 2, Label: -1}}}
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", " \n\n\t"),
		strings.ReplaceAll(clean, " ", "\t "),
	} {
		if g, err := fsa.Read(iotest.OneByteReader(strings.NewReader(text)), k2Acceptor); err != nil || !reflect.DeepEqual(g, want) {
			t.Errorf("%q gave %v and %v", text, g, err)
		}
	}
}

func TestReadErrors(t *testing.T) {
	words := symbolsOfText(t, "a 1")
	for _, test := range []struct {
		f                fsa.Format
		text, line, want string
	}{
		{k2Acceptor, "0 1 -1\r\n\r\n0 x -1;1", "3", `the state "x"`},
		{k2Acceptor, "-1 1 -1;1", "1", `the state "-1"`},
		{k2Acceptor, "2147483647", "1", "from 0 to 2147483646"},
		{k2Acceptor, "0 1 a", "1", "set Format.Symbols"},
		{k2Acceptor, "0 1 -2", "1", "the only negative label"},
		{k2Acceptor, "0 1 -1 nan;1", "1", "NaN"},
		{k2Acceptor, "0 1 -1 1e39;1", "1", "infinitely good"},
		{k2Acceptor, "0 1 -1 0,5;1", "1", `"0,5" is not a number`},
		{k2Acceptor, "0 1 2;1 2 -1", "2", "ends without"},
		{k2Acceptor, "0 1 -1;0 5 2;1", "2", "there are 2 states"},
		{k2Acceptor, "0 1 -1;1 0 2;1", "2", "leaves state 1, which is the final"},
		{k2Acceptor, "0 1 -1;1 2 -1;2", "1", "its label is -1"},
		{k2Acceptor, "1 2 -1;0 1 2;2", "2", "must not decrease"},
		{k2Acceptor, "0", "1", "set Format.OpenFst"},
		{k2Acceptor, "0 1 2;1", "1", "set Format.OpenFst"},
		{k2Acceptor, "0 1 2;1 0.5", "2", "set Format.OpenFst"},
		{k2Acceptor, "0 1 2;1;1 2 3;2", "3", "set Format.OpenFst"},
		{k2Acceptor, "0 1 -1 -1 0.5;1", "1", "set Format.Transducer"},
		{k2Acceptor, "0 1 -1 [-1];1", "1", "set Format.Transducer"},
		{k2Transducer, "0 1 -1;1", "1", "leave Format.Transducer unset"},
		{k2Transducer, "0 1 -1 0.5;1", "1", "leave Format.Transducer unset"},
		{k2Transducer, "0 1 -1 4;1", "1", "either both are -1"},
		{k2Transducer, "0 1 2 a 0", "1", "set Format.AuxSymbols"},
		{k2Transducer, "0 1 2 [3 4] 0", "1", "2 aux labels"},
		{k2Transducer, "0 1 2 [ 3 0", "1", "no closing ]"},
		{k2Transducer, "0 1 2 3 4 5", "1", "only a score"},
		{openFstAcceptor, "0 1 2;1 -Infinity", "2", "infinitely good"},
		{openFstAcceptor, "0 1 2;1 2 -1;1;2", "2", "the only final one"},
		{fsa.Format{Symbols: words}, "0 1 a;1 2 1", "2", `"1" is not in Format.Symbols`},
		{fsa.Format{Transducer: true, AuxSymbols: words}, "0 1 1 [a]", "1", `"[a]" is not in Format.AuxSymbols`},
		{openFstAcceptor, "\xd6\xfd\xb2\x7e\x06\x00\x00\x00vector", "1", "fstprint"},
		{k2Acceptor, ";" + strings.Repeat("1", 1<<17), "2", "longer than"},
	} {
		_, err := fsa.Read(strings.NewReader(strings.ReplaceAll(test.text, ";", "\n")), test.f)
		wantTextError(t, err, "line "+test.line+":", test.want)
	}

	broken := errors.New("broken")
	if _, err := fsa.Read(io.MultiReader(strings.NewReader("0 1 2\n1 2"), iotest.ErrReader(broken)), k2Acceptor); !errors.Is(err, broken) {
		t.Errorf("a failed read gave %v", err)
	}
}

// Whatever is read is valid, and can be written in both formats and read again.
func FuzzRead(f *testing.F) {
	f.Add("0 1 2 0.5\n1 2 -1 -inf\n2\n", false, false)
	f.Add("0 1 2 [ 3 ] 1e-7\n1 2 -1 []\n1 2 -1 -1\n2\n", false, true)
	f.Add("7 1 2 3 Infinity\n1 0.5\n7\n", true, true)
	f.Add("0 1 -1 2\n1\n", true, false)
	f.Fuzz(func(t *testing.T, text string, openFst, transducer bool) {
		g, err := fsa.Read(strings.NewReader(text), fsa.Format{OpenFst: openFst, Transducer: transducer})
		if err != nil {
			wantTextError(t, err, "fsa: line ")
			return
		}
		k2, costs := fsa.Format{Transducer: transducer}, fsa.Format{OpenFst: true, Transducer: transducer}
		if again := graphOfText(t, textOf(t, g, k2), k2); !reflect.DeepEqual(again, g) {
			t.Errorf("%v came back as %v", g, again)
		}
		graphOfText(t, textOf(t, g, costs), costs)
	})
}
