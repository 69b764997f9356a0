package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "edges.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func compressed(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return data.String()
}

func read(t *testing.T, content string) (edgeList, error) {
	t.Helper()
	text, err := readText(save(t, content))
	if err != nil {
		return edgeList{}, err
	}
	return parseEdges(text)
}

func TestWaysToSaveEdges(t *testing.T) {
	for content, note := range map[string]string{
		"1 2\n30 4\n":                                       "",
		"  1    2 \r\n\r\n 30    4":                         "",
		"1\t\t2\r30\t4\r":                                   "",
		"\ufeff1,2\r\n30, 4,\r\n,\r\n":                      "",
		"# a, b\n% c\n// d\n1;2 # e\n30;4\n":                "",
		"From Node\tTo Node\n1\t2\n30\t4\n":                 "",
		"node1 node2\n1 2\nnode1 node2\n30 4":               "",
		"\"a; b\",\"c\"\n\"1\",\"2\"\n30,4\n":               "",
		"target,source\n2,1\n4,30\n":                        "",
		"1.0,02\n3e+01,4.000000000000000000e+00":            "",
		"1 2 {'a': 1, 'b': 2}\n30 4 {}\n":                   "",
		"\xff\xfe1\x00 \x002\x00\n\x003\x000\x00 \x004\x00": "",
		"\xfe\xff\x001\x00 \x002\x00\n\x003\x000\x00 \x004": "",
		compressed("1 2\n30 4\n"):                           "",
		"1;2;0,5\n30;4;1,5\n":                               "from column 1 to column 2",
		",a,b\n0,1,2\n1,30,4\n":                             "from column 2 to column 3",
		"who\tsrc\tdst\nNo 7\t1\t2\n\t30\t4\n":              "from column 2 to column 3",
		"Votes in 2008\n\na,b\n1,2\n30,4\n":                 "lines 1 to 3",
	} {
		got, err := read(t, content)
		if err != nil || !slices.Equal(got.sources, []uint64{1, 30}) || !slices.Equal(got.targets, []uint64{2, 4}) ||
			!holds(strings.Join(got.notes, "\n"), note) {
			t.Errorf("%q: got %v, %v", content, got, err)
		}
	}
}

func TestBadEdges(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "no edges",
		"# nothing\nfrom,to\n":         "no edges",
		"from to\nann bob\n":           "line 2: no edges here or below",
		"1 x\n2 3\n":                   `line 1: the target is "x"`,
		"1 2\r\n\r\nann bob\r\n":       `line 3: the source is "ann"`,
		"1 2\n3\n":                     "line 2: no target",
		"1,,5\n":                       "line 1: no target",
		"1\t2\t9\n3\t\t9\n":            "line 2: no target",
		"#N/A,#REF!\n1,2\n":            `line 1: the source is "#N/A"`,
		"1.5e+00 2\n":                  `"1.5e+00"`,
		"-1 2\n":                       `"-1"`,
		"1.5 2\n":                      `"1.5"`,
		"1.000;2\n":                    `"1.000"`,
		"1,234;5\n":                    `"1,234"`,
		"1,234 5,678\n":                `"234 5"`,
		"1.23457E+15,2\n":              `"1.23457E+15"`,
		"1 18446744073709551616\n":     "below 2^64",
		"%%MatrixMarket\n2 2 1\n1 2\n": "Matrix Market",
		compressed("1 2\n")[:15]:       "decompress",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
