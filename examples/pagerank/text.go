package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf16"
)

// readText returns the text of a file, which may be compressed with gzip or in
// UTF-16, with "\n" at the ends of its lines.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gunzip(path, data)
	}
	if err != nil {
		return "", err
	}
	text := string(data)
	switch {
	case strings.HasPrefix(text, "\xff\xfe"):
		text = fromUTF16(data, binary.LittleEndian)
	case strings.HasPrefix(text, "\xfe\xff"):
		text = fromUTF16(data, binary.BigEndian)
	}
	const byteOrderMark, noBreakSpace, endOfDOSFile = "\ufeff", "\u00a0", "\x1a"
	text = strings.TrimSuffix(text, endOfDOSFile)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", byteOrderMark, "", noBreakSpace, " ").Replace(text), nil
}

func gunzip(path string, data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, &os.PathError{Op: "decompress", Path: path, Err: err}
	}
	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// spreadsheetError looks like a comment, but stands where an id was lost.
var spreadsheetError = regexp.MustCompile(`^#(N/A|DIV/0!|NAME\?|(VALUE|REF|NUM|NULL)!)`)

// withoutComment also drops the {attributes} that NetworkX writes after an edge.
func withoutComment(line string) string {
	if start := strings.TrimSpace(line); strings.HasPrefix(start, "%") || strings.HasPrefix(start, "//") {
		return ""
	}
	if i := indexUnquoted(line, "#{"); i >= 0 && !spreadsheetError.MatchString(line[i:]) {
		return line[:i]
	}
	return line
}

// split cuts a line into cells at one kind of separator, the least likely to be
// part of a cell, so that 1,234;5 is not read as 1 and 234.
func split(line string) (cells []string, separator string) {
	for _, separator = range []string{";", "|", "\t", ",", " "} {
		if indexUnquoted(strings.TrimSpace(line), separator) >= 0 {
			break
		}
	}
	for more := true; more; {
		cell := line
		i := indexUnquoted(line, separator)
		if more = i >= 0; more {
			cell, line = line[:i], line[i+1:]
		}
		if cell = strings.Trim(cell, "\"', \t"); cell != "" || separator != " " {
			cells = append(cells, cell)
		}
	}
	return cells, separator
}

// indexUnquoted is strings.IndexAny, blind to what is in double quotes.
func indexUnquoted(s, chars string) int {
	quoted := false
	return strings.IndexFunc(s, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && strings.ContainsRune(chars, r)
	})
}
