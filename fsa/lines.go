package fsa

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/anywarp/anywarp/internal/textfile"
)

// eachLine passes on the fields of every line that has any, and adds the line to an error.
func eachLine(r io.Reader, use func(line int, fields []string) error) error {
	scanner := bufio.NewScanner(textfile.Decode(r))
	scanner.Split(splitLines)
	line := 1
	// A failed read leaves half a line, whose faults would hide the cause.
	for ; scanner.Scan() && scanner.Err() == nil; line++ {
		text := scanner.Text()
		if strings.ContainsRune(text, 0) {
			return atLine(line, errors.New("this is not text in UTF-8, or in UTF-16 with a byte order mark; if it is a compiled FST, convert it with fstprint"))
		}
		if fields := strings.FieldsFunc(text, partsFields); len(fields) > 0 {
			if err := use(line, fields); err != nil {
				return atLine(line, err)
			}
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return atLine(line, fmt.Errorf("it is longer than %d bytes", bufio.MaxScanTokenSize))
	case err != nil:
		return atLine(line, err)
	}
	return nil
}

func atLine(line int, err error) error { return fmt.Errorf("fsa: line %d: %w", line, err) }

// partsFields leaves out Unicode's other spaces, which vocabularies have as symbols.
func partsFields(r rune) bool { return r == ' ' || r == '\t' }

// splitLines is [bufio.ScanLines], except that a lone CR ends a line too.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// A textWriter keeps its first error for Flush.
type textWriter struct{ *bufio.Writer }

func newTextWriter(w io.Writer) textWriter { return textWriter{bufio.NewWriter(w)} }

func (w textWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
