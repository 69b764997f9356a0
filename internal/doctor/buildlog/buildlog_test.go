package buildlog

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/anywarp/anywarp/internal/doctor/finding"
	"github.com/anywarp/anywarp/internal/doctor/system/systemtest"
	"github.com/anywarp/anywarp/internal/tier"
)

type sample struct {
	id, words, log string
	line           int
}

func samples(t testing.TB) (all []sample) {
	for _, name := range []string{"testdata/rules.txtar", "testdata/stories.txtar"} {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			title := strings.SplitN(file.Name+" ", " ", 3)
			line, err := strconv.Atoi(title[1])
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, sample{title[0], strings.TrimSpace(title[2]), string(file.Data), line})
		}
	}
	return all
}

func diagnose(t testing.TB, log string, c Context) finding.Finding {
	t.Helper()
	found, err := Diagnose(strings.NewReader(log), "build.log", c)
	if err != nil || len(found) != 1 {
		t.Fatalf("got %v, %v; want one finding", found, err)
	}
	return found[0]
}

// expect checks a finding's kind, and that it says each of the phrases.
func expect(t testing.TB, f finding.Finding, id string, phrases ...string) {
	t.Helper()
	said := fmt.Sprint(f)
	if f.ID != id || (f.Level == finding.Note) != (id == "no-failure") {
		t.Errorf("want %s, got %s", id, said)
	}
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Errorf("want %q in %s", phrase, said)
		}
	}
}

func around(before, after string) func(string) string {
	return func(log string) string {
		var out strings.Builder
		for line := range strings.Lines(log) {
			out.WriteString(before + strings.TrimSuffix(line, "\n") + after + "\n")
		}
		return out.String()
	}
}

// overwritten puts ninja's status line under each message, where it is erased.
func overwritten(log string) string {
	return regexp.MustCompile(`(?m)^\S`).ReplaceAllString(log, "[3/9] Building k.o\r\x1b[K$0")
}

// disguises keep every line's number.
var disguises = map[string]func(string) string{
	"plain":       around("", ""),
	"repeated":    func(log string) string { return log + log },
	"coloured":    around("\x1b[01m\x1b[K", "\x1b(B\x1b[m\x1b]8;;https://example.com\a\x1b]8;;\x1b\\"),
	"pasted":      around("\ufffd[91m", "\ufffd[0m"),
	"overwritten": overwritten,
	"CRLF":        around("", "\r"),
	"pip":         around("      ", ""),
	"buildx":      around("#12 34.56 ", ""),
	"Actions":     around("2025-03-05T21:10:24.2062301Z ", ""),
	"gh":          around("linux\tBuild all\t2025-03-05T21:10:24.2062301Z ", ""),
	"TheRock":     around("2025-03-05T21:10:24.2062301Z [hipBLASLt build] ", ""),
	"MSBuild":     around("  12>", ""),
	"mpirun":      around("[1,3]<stderr>:", ""),
	"torchrun":    around("[rank3]: ", ""),
	"srun":        around(" 3: ", ""),
	"rattler":     around(" │ │ ", ""),
	"quoted":      around("> > ", ""),
	"unended":     func(log string) string { return strings.TrimSuffix(log, "\n") },
	"UTF-16": func(log string) string {
		text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(around("", "\r")(log))
		return text
	},
}

func TestSamples(t *testing.T) {
	c := Context{System: systemtest.New(t).System}
	for _, s := range samples(t) {
		t.Run(s.id, func(t *testing.T) {
			for name, disguise := range disguises {
				f := diagnose(t, disguise(s.log), c)
				expect(t, f, s.id, s.words)
				if f.Evidence[0].Line != s.line || t.Failed() {
					t.Fatalf("%s: got line %d, want %d, of\n%s", name, f.Evidence[0].Line, s.line, s.log)
				}
			}
		})
	}
}

func TestRulesAreWhole(t *testing.T) {
	b, err := loadBook()
	if err != nil {
		t.Fatal(err)
	}
	all, causes := samples(t), map[string]string{}
	for _, r := range b.rules {
		if cause, seen := causes[r.ID]; seen && cause != r.Cause || !slices.ContainsFunc(all, func(s sample) bool { return s.id == r.ID }) {
			t.Errorf("%s names two causes or has no sample", r.ID)
		}
		causes[r.ID] = r.Cause
		texts := []string{r.Cause}
		for _, remedy := range slices.Concat(r.Here, []remedy{r.remedy}) {
			texts = append(append(texts, remedy.Fix), remedy.Run...)
			if !strings.HasSuffix(remedy.Fix, ".") || !strings.HasSuffix(r.Cause, ".") {
				t.Errorf("%s: its cause and fixes must be sentences", r.ID)
			}
		}
		for _, braced := range placeholder.FindAllString(strings.Join(texts, " "), -1) {
			name := strings.Trim(braced, "{}")
			captures := func(p pattern) bool { return p.SubexpIndex(name) >= 0 }
			general := strings.Contains(fmt.Sprint(r.Cause, r.remedy), braced)
			if lookUps[name] == nil && !slices.ContainsFunc(r.Near, captures) && (!slices.ContainsFunc(r.Match, captures) ||
				general && slices.ContainsFunc(r.Match, func(p pattern) bool { return !captures(p) })) {
				t.Errorf("%s: not every pattern captures %s", r.ID, braced)
			}
		}
	}
}

// repeat yields size bytes of a text over and over.
func repeat(text string, size int) io.Reader {
	block := strings.Repeat(text, 1+64<<10/len(text))
	readers := make([]io.Reader, size/len(block))
	for i := range readers {
		readers[i] = strings.NewReader(block)
	}
	return io.MultiReader(readers...)
}

// peakReader notes the most heap in use at any of its reads.
type peakReader struct {
	io.Reader
	reads int
	peak  uint64
}

func (p *peakReader) Read(b []byte) (int, error) {
	if p.reads++; p.reads%256 == 0 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		p.peak = max(p.peak, stats.HeapAlloc)
	}
	return p.Reader.Read(b)
}

func TestLongLogs(t *testing.T) {
	tier.Slow(t)
	for name, text := range map[string]string{"one line": "-Iinclude ", "many lines": busyBuild, "progress": "12%\r"} {
		t.Run(name, func(t *testing.T) {
			log := &peakReader{Reader: io.MultiReader(repeat(text, 64<<20), strings.NewReader("/usr/bin/ld: cannot find -lnuma\n"))}
			found, err := Diagnose(log, "build.log", Context{})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, found[0], "missing-library", "numa")
			if log.peak > 32<<20 {
				t.Errorf("held %d MiB", log.peak>>20)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	var packed bytes.Buffer
	if err := gzip.NewWriter(&packed).Close(); err != nil {
		t.Fatal(err)
	}
	for want, r := range map[string]io.Reader{
		"compressed": &packed,
		"not text":   strings.NewReader("e\x00r\x00r\x00o\x00r\x00"),
		"unplugged":  io.MultiReader(repeat("fine\n", 1<<20), iotest.ErrReader(errors.New("unplugged"))),
	} {
		if _, err := Diagnose(r, "build.log", Context{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var busyBuild = "[rocBLAS] [12/900] /usr/bin/c++ " + strings.Repeat("-I/src/library/include -DUSE_ROCM=1 ", 20) + "-Werror -c error.cpp\n" +
	"[rocBLAS] /src/gemm.cpp:12:7: \x1b[0;1;35mwarning: \x1b[0munused variable 'status' [-Wunused-variable]\n" +
	"[rocBLAS]    12 |   int status = launch(queue);\n" +
	"[rocBLAS]       |       ^~~~~~\n"

// One pattern whose phrase is as common as "error" makes every log ten times slower.
func TestOrdinaryLinesPassTheSieve(t *testing.T) {
	b, err := loadBook()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(busyBuild) {
		if b.sift(line).starts {
			t.Errorf("a pattern's phrase is in %q", line)
		}
	}
}

func BenchmarkDiagnose(b *testing.B) {
	for name, text := range map[string]string{
		"build":    busyBuild,
		"errors":   "k.cpp:1:2: error: no member named 'x' in 'Y'\n    1 | y.x;\n",
		"doubtful": "ERROR: no reply\n" + strings.Repeat("step 1 loss 0.25 rate 0.001 tokens 4096\n", 100),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(16 << 20)
			for b.Loop() {
				if _, err := Diagnose(repeat(text, 16<<20), "build.log", Context{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzDiagnose(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.log)
	}
	c := Context{System: systemtest.New(f).System}
	f.Fuzz(func(t *testing.T, log string) {
		found, err := Diagnose(strings.NewReader(log), "build.log", c)
		if err != nil {
			return
		}
		if len(found) != 1 || found[0].Fix == "" || found[0].Evidence[0].Line > strings.Count(log, "\n")+1 {
			t.Errorf("got %v", found)
		}
	})
}

// The phrases are only a short cut: they must never hide a match.
func FuzzPhrases(f *testing.F) {
	f.Add(`^(?:fatal )?error(?::|$)|[Ee]rr(or|no) \d+`, "errno 2")
	f.Add(`a(?:bc|bd|e+)(f|gh)i`, "aeeghi")
	f.Fuzz(func(t *testing.T, expression, text string) {
		var p pattern
		if p.UnmarshalText([]byte(expression)) != nil {
			return
		}
		text = strings.ToValidUTF8(text, "")
		if p.MatchString(text) && !slices.ContainsFunc(p.phrases, func(phrase string) bool { return strings.Contains(text, phrase) }) {
			t.Errorf("%q matches, and holds none of %q", text, p.phrases)
		}
	})
}
