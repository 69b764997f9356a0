package mtx_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"unicode/utf16"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/mtx"
)

func openHost(t testing.TB) *device.Queue {
	t.Helper()
	q, err := device.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { q.Close() })
	return q
}

func file(kind, body string) string { return "%%MatrixMarket matrix " + kind + "\n" + body }

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // a buffer takes all
	_ = w.Close()
	return b.String()
}

func archived(text string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	_ = w.AddFS(fstest.MapFS{"a/a.mtx": {Data: []byte(text)}}) // a buffer takes all
	_ = w.Close()
	return b.String()
}

// wide returns a text in UTF-16.
func wide(text string, order binary.ByteOrder) string {
	units, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+text)))
	return string(units)
}

// reads checks both ways of loading a file. Its bytes arrive one by one, so that every line is cut.
func reads(t *testing.T, q *device.Queue, text string, rows, columns int, want ...float64) {
	t.Helper()
	a, err := mtx.Read[float64](q, iotest.OneByteReader(strings.NewReader(text)))
	if err != nil {
		t.Errorf("%q: %v", text, err)
		return
	}
	x, _ := mtx.ReadDense[float64](q, strings.NewReader(text))
	for _, m := range []array.Operand[float64]{a.Dense(), x} {
		got, err := m.ToSlice()
		if err != nil || fmt.Sprint(got) != fmt.Sprint(want) || !slices.Equal(m.Shape(), []int{rows, columns}) {
			t.Errorf("%q: got %v of shape %v and %v, want %v", text, got, m.Shape(), err, want)
		}
	}
}

func TestKinds(t *testing.T) {
	q := openHost(t)
	reads(t, q, file("coordinate real general", "2 3 3\n2 1 .5\n1 3 -2e1\n2 1 1\n"), 2, 3, 0, 0, -20, 1.5, 0, 0)
	reads(t, q, file("coordinate integer symmetric", "2 2 2\n1 1 3\n2 1 -4\n"), 2, 2, 3, -4, -4, 0)
	reads(t, q, file("coordinate integer symmetric", "2 2 2\n1 1 3\n1 2 -4\n"), 2, 2, 3, -4, -4, 0)
	reads(t, q, file("coordinate real skew-symmetric", "2 2 1\n2 1 7\n"), 2, 2, 0, -7, 7, 0)
	reads(t, q, file("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n"), 2, 2, 0, 1, 1, 1)
	reads(t, q, file("coordinate real general", "1 2 0\n"), 1, 2, 0, 0)
	reads(t, q, file("coordinate real general", "0 0 0\n"), 0, 0)
	reads(t, q, file("array real general", "2 3\n1\n2\n3\n0\n5\n6\n"), 2, 3, 1, 3, 5, 2, 0, 6)
	reads(t, q, file("array integer symmetric", "3 3\n1\n2\n3\n4\n5\n6\n"), 3, 3, 1, 2, 3, 2, 4, 5, 3, 5, 6)
	reads(t, q, file("array real skew-symmetric", "3 3\n1\n0\n3\n"), 3, 3, 0, -1, 0, 1, 0, -3, 0, 3, 0)
	reads(t, q, file("array real general", "0 4\n"), 0, 4)
	reads(t, q, file("array double general", "1 6\n1.5D2\n-2.5d-1\n1.0-100\n-nan\nInfinity\n+3.\n"), 1, 6, 150, -0.25, 1e-100, math.NaN(), math.Inf(1), 3)
}

func TestSpellings(t *testing.T) {
	q, clean := openHost(t), file("coordinate real general", "% a comment\n2 2 2\n1 1 1.5\n2 1 -3\n")
	for _, text := range []string{
		strings.ToUpper(clean), strings.ToLower(clean), clean[1:], "\ufeff" + clean, "\n% a title\n" + clean, clean + "\x1a",
		strings.TrimSpace(clean), packed(clean), packed("\ufeff" + clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", " \n\n  "),
		strings.ReplaceAll(clean, " ", "\t"), strings.ReplaceAll(clean, "1.5\n", "1.5 % why\n% and more\n"),
		strings.ReplaceAll(clean, "2 1 ", "2.0e0 1.0 "), strings.ReplaceAll(clean, "2 2 2", "2.0e+00 2.0e+00 2.0e+00"),
		wide(clean+"% \u010a 1 1 1", binary.LittleEndian), packed(wide(clean, binary.BigEndian)),
	} {
		reads(t, q, text, 2, 2, 1.5, 0, -3, 0)
	}
}

func TestMistakes(t *testing.T) {
	general := func(body string) string { return file("coordinate real general", body) }
	damaged := []byte(packed(general("1 1 1\n1 1 1\n")))
	damaged[len(damaged)-5]++
	q := openHost(t)
	for text, want := range map[string]string{
		"":                                                         "it is empty",
		"\x93NUMPY\x01\x00":                                        "package npy",
		"\xff\xfe%\x00%":                                           "line 1: unexpected EOF",
		packed(archived(general("0 0 0\n"))):                       "a tar archive",
		"2 2 1\n1 1 1\n":                                           "line 1: a Matrix Market file starts with a banner",
		string(damaged):                                            "checksum",
		string(damaged[:len(damaged)-12]):                          "unexpected EOF",
		file("coordinate real", ""):                                "line 1: the banner has 3 words",
		file("coordinate complex general", ""):                     "line 1: the matrix is complex",
		file("array real hermitian", ""):                           "Hermitian",
		file("coordinate reel general", ""):                        `line 1: the field is "reel"`,
		file("array pattern general", ""):                          "cannot hold a pattern",
		file("array real symmetric", "2 3\n"):                      "line 2: a symmetric matrix must be square",
		file("array real general", "1 2\n1 2\n"):                   "line 3: an entry of this file is one value",
		file("coordinate integer general", "1 1 1\n1 1 1.5\n"):     "line 3: the value 1.5 is not a whole number",
		file("coordinate pattern general", "1 1 1\n1 1 5\n"):       "line 3: an entry of this file is a row and a column",
		file("coordinate real skew-symmetric", "1 1 1\n1 1 5\n"):   "line 3: a skew-symmetric matrix has zeros",
		file("coordinate real symmetric", "2 2 2\n1 2 5\n2 1 5\n"): "line 4 is below the diagonal and line 3 above",
		general("% nothing\n"):                                     "ends before its sizes",
		general("2 2\n"):                                           "line 2: the sizes should come here",
		general("2 -2 1\n"):                                        `line 2: the numbers of rows, columns and entries must be whole`,
		general("3000000000 1 0\n"):                                `"3000000000"`,
		general("2 2 1\r\n\r\n0 1 1\r\n"):                          "line 4: row 0 is out of range: the rows are numbered from 1 to 2",
		general("2 2 1\n1 99999999999999999999 1\n"):               "line 3: column 99999999999999999999 is out of range",
		general("2 2 1\n1.5 1 1\n"):                                `line 3: the row is "1.5"`,
		general("2 2 1\n1 1\n"):                                    "line 3: an entry of this file is a row, a column and a value",
		general("2 2 1\n1 1 1,5\n"):                                `line 3: the value "1,5" is not a number`,
		general("2 2 1\n1 1 1e999\n"):                              "line 3: the value 1e999 is out of range",
		general("2 2 2\n1 1 1\n"):                                  "line 3: the file ends after 1 entries, and line 2 promises 2",
		general("2 2 1\n1 1 1\n2 2 1\n"):                           "line 4: there is more after the 1 entries",
		general("1 1 1\n" + strings.Repeat("7", 2<<20)):            "line 3: it is longer than",
	} {
		a, err := mtx.Read[float64](q, strings.NewReader(text))
		if a.Free(); err == nil || a.Err() == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
	if x, err := mtx.ReadDense[float32](q, strings.NewReader(general("1 1 1\n1 1 1e39\n"))); !errors.Is(x.Err(), err) || !strings.Contains(fmt.Sprint(err), "float32") {
		t.Errorf("got %v, want a value out of range", err)
	}
}

// A long file is parsed in blocks, on all cores.
func TestLongFiles(t *testing.T) {
	tier.Slow(t)
	const n = 150_000
	q, want := openHost(t), make([]float64, n)
	for _, end := range []string{"\n", "\r\n", "\r"} {
		lines := []string{"%%MatrixMarket matrix coordinate real symmetric", fmt.Sprint(n+1, n+1, n)}
		for i := range want {
			lines, want[i] = append(lines, fmt.Sprint(i+2, 1, i)), float64(i)
		}
		a, _ := mtx.Read[float64](q, strings.NewReader(strings.Join(lines, end)))
		if got, err := a.Values().ToSlice(); err != nil || !slices.Equal(got, slices.Concat(want, want)) {
			t.Errorf("with %q, the values are wrong: %v", end, err)
		}
		for last, message := range map[string]string{
			"1 1 x":                 "line 150002: the value",
			"1 2 3":                 "line 3 is below the diagonal and line 150002 above",
			"1 1 1" + end + "1 1 1": "line 150003: there is more",
			"%":                     "line 150002: the file ends after 149999",
		} {
			lines[len(lines)-1] = last
			if _, err := mtx.Read[float64](q, strings.NewReader(strings.Join(lines, end))); !strings.Contains(fmt.Sprint(err), message) {
				t.Errorf("with %q, got %v, want %q", end, err, message)
			}
		}
	}
}

func TestLyingHeadersTakeNoMemory(t *testing.T) {
	q := openHost(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	q.ResetPeak()
	for _, text := range []string{
		file("coordinate real general", "9 9 2000000000\n1 1 1\n"),
		file("coordinate real general", "2000000000 2000000000 1\n1 1 1\n"),
		file("array real general", "2000000000 2000000000\n1\n"),
	} {
		_, sparseErr := mtx.Read[float64](q, strings.NewReader(text))
		if _, err := mtx.ReadDense[float64](q, strings.NewReader(text)); err == nil || sparseErr == nil {
			t.Errorf("%q: got %v and %v", text, sparseErr, err)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<20 || q.Memory().Peak > q.Memory().InUse {
		t.Errorf("it took %d bytes of the host, and %+v", after.TotalAlloc-before.TotalAlloc, q.Memory())
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file("coordinate real symmetric", "2 2 2\n1 1 3\n2 1 -4D0\n"))
	f.Add(file("array integer skew-symmetric", "3 3\n1\n0\n3\n"))
	q := openHost(f)
	f.Fuzz(func(t *testing.T, text string) {
		a, err := mtx.Read[float64](q, strings.NewReader(text))
		defer a.Free()
		if (err == nil) != (a.Err() == nil) {
			t.Errorf("got %v, and the matrix carries %v", err, a.Err())
		}
	})
}
