package fsa

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Symbols is a table of names for labels, one to one. The zero value is an
// empty table, and nil reads as one.
type Symbols struct {
	labels  map[string]int32
	symbols map[int32]string
}

// ReadSymbols reads lines of "symbol label", as k2 and OpenFst keep them.
// There are no comments, since # starts the usual disambiguation symbols.
func ReadSymbols(r io.Reader) (*Symbols, error) {
	s := new(Symbols)
	err := eachLine(r, func(_ int, fields []string) error {
		if len(fields) != 2 {
			return fmt.Errorf("want a symbol and its label, with spaces or tabs between them, not %.60q", strings.Join(fields, " "))
		}
		label, err := strconv.ParseInt(fields[1], 10, 32)
		if err != nil {
			return fmt.Errorf("the label %.40q is not a 32-bit integer; the symbol comes first, and then its label", fields[1])
		}
		return s.add(fields[0], int32(label))
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Add names a label. It is an error if either has another partner, if the label
// is negative, or if the symbol could not be written as one field of a line.
func (s *Symbols) Add(symbol string, label int32) error {
	if err := s.add(symbol, label); err != nil {
		return fmt.Errorf("fsa: %w", err)
	}
	return nil
}

func (s *Symbols) add(symbol string, label int32) error {
	if symbol == "" || strings.ContainsAny(symbol, " \t\r\n\x00") {
		return fmt.Errorf("the symbol %.40q is empty, or holds a space, a tab, a line end or a NUL", symbol)
	}
	if label < 0 {
		return fmt.Errorf("the label of %.40q is %d, which is negative", symbol, label)
	}
	if old, ok := s.Label(symbol); ok && old != label {
		return fmt.Errorf("the symbol %.40q has the label %d already", symbol, old)
	}
	if old, ok := s.Symbol(label); ok && old != symbol {
		return fmt.Errorf("the label %d has the symbol %.40q already", label, old)
	}
	if s.labels == nil {
		s.labels, s.symbols = map[string]int32{}, map[int32]string{}
	}
	s.labels[symbol], s.symbols[label] = label, symbol
	return nil
}

// Label returns the label that a symbol names, if any.
func (s *Symbols) Label(symbol string) (label int32, ok bool) {
	if s != nil {
		label, ok = s.labels[symbol]
	}
	return label, ok
}

// Symbol returns a label's name, if it has one.
func (s *Symbols) Symbol(label int32) (symbol string, ok bool) {
	if s != nil {
		symbol, ok = s.symbols[label]
	}
	return symbol, ok
}

// Labels returns the labels that have names, in increasing order.
func (s *Symbols) Labels() []int32 {
	if s == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(s.symbols))
}

// Write writes the table for [ReadSymbols], in order of the labels.
func (s *Symbols) Write(w io.Writer) error {
	out := newTextWriter(w)
	for _, label := range s.Labels() {
		out.printf("%s %d\n", s.symbols[label], label)
	}
	return out.Flush()
}

// spell returns a label's name, or else its number.
func (s *Symbols) spell(label int32) string {
	if symbol, ok := s.Symbol(label); ok {
		return symbol
	}
	return strconv.Itoa(int(label))
}
