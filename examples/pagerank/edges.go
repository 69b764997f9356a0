package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An edgeList has an edge from each of sources to the same place in targets.
type edgeList struct {
	sources, targets []uint64
	notes            []string // on what was passed over
}

// A parser is an edge list, and what its lines so far say about the next.
type parser struct {
	edgeList
	source, target int      // columns
	header         []string // the last line before the first edge
	wide           bool     // there are other columns too
}

// parseEdges reads an edge from each line of a text, after any title and header.
func parseEdges(text string) (edgeList, error) {
	if strings.HasPrefix(text, "%%MatrixMarket") { // its line of sizes would pass for an edge
		return edgeList{}, errors.New("line 1: this is a Matrix Market file, not an edge list")
	}
	p, number := parser{target: 1}, 0
	var headings []int
	for line := range strings.SplitSeq(text, "\n") {
		number++
		cells := p.cells(line)
		switch {
		case cells == nil || slices.Equal(cells, p.header): // files that were joined repeat it
		case p.sources == nil && p.isHeading(cells):
			p.readHeader(cells)
			headings = append(headings, number)
		default:
			if err := p.readEdge(cells); err != nil {
				return edgeList{}, fmt.Errorf("line %d: %w", number, err)
			}
		}
	}

	switch {
	case p.sources == nil && len(headings) > 1:
		return edgeList{}, fmt.Errorf("line %d: no edges here or below; ids must be whole numbers, not names", headings[1])
	case p.sources == nil:
		return edgeList{}, errors.New("no edges; write one on each line, as the ids of its source and target")
	case len(headings) > 1:
		p.notes = append(p.notes, fmt.Sprintf("lines %d to %d are taken for a title and a header", headings[0], headings[len(headings)-1]))
	}
	if p.wide {
		p.notes = append(p.notes, fmt.Sprintf("edges go from column %d to column %d, and the others are ignored", p.source+1, p.target+1))
	}
	return p.edgeList, nil
}

// cells returns nil for a line with nothing in it.
func (p *parser) cells(line string) []string {
	cells, separator := split(withoutComment(line))
	filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
	switch {
	case len(filled) == 0:
		return nil
	case separator == "\t" && len(filled) == 2 && !p.wide && !p.isHeading(filled):
		return filled // the tabs only line things up
	}
	return cells
}

var (
	numeric    = regexp.MustCompile(`^([-+.]?\d|#)`) // or a spreadsheet's error
	scientific = regexp.MustCompile(`^\d(\.\d\d?|\.\d{18})?e\+\d+$`)
	sourceName = regexp.MustCompile(`(?i)^(source|src|from)[ _-]?(node)?[ _-]?(id)?$`)
	targetName = regexp.MustCompile(`(?i)^(target|tgt|dst|dest|destination|to)[ _-]?(node)?[ _-]?(id)?$`)
)

// isHeading is strict, so that a mistyped first edge is an error and not a header.
func (p *parser) isHeading(cells []string) bool {
	return !numeric.MatchString(at(cells, p.source)) && !numeric.MatchString(at(cells, p.target))
}

func (p *parser) readHeader(names []string) {
	p.header = names
	p.source = slices.IndexFunc(names, sourceName.MatchString)
	p.target = slices.IndexFunc(names, targetName.MatchString)
	if p.source < 0 || p.target < 0 { // pass over row numbers, whose column has no name
		p.source = slices.IndexFunc(names, func(name string) bool { return name != "" })
		p.target = p.source + 1
	}
}

func (p *parser) readEdge(cells []string) error {
	source, sourceErr := parseID(cells, p.source, "source")
	target, targetErr := parseID(cells, p.target, "target")
	p.sources, p.targets = append(p.sources, source), append(p.targets, target)
	for i, cell := range cells {
		p.wide = p.wide || cell != "" && i != p.source && i != p.target
	}
	return cmp.Or(sourceErr, targetErr)
}

// parseID takes a whole number, also as pandas (7.0), R (1e+05) and NumPy's savetxt
// write one. It refuses 1.000 and 1.23457E+15, which may well stand for something else.
func parseID(cells []string, column int, role string) (uint64, error) {
	cell := at(cells, column)
	if id, err := strconv.ParseUint(strings.TrimSuffix(cell, ".0"), 10, 64); err == nil {
		return id, nil
	}
	if x, _ := strconv.ParseFloat(cell, 64); scientific.MatchString(cell) && x < 1<<53 && x == math.Trunc(x) {
		return uint64(x), nil
	}
	if cell == "" {
		return 0, fmt.Errorf("no %s in column %d; if the line is not an edge, start it with #", role, column+1)
	}
	return 0, fmt.Errorf("the %s is %.40q, and must be plain digits, below 2^64; if the line is not an edge, start it with #", role, cell)
}

func at(cells []string, column int) string {
	if column < len(cells) {
		return cells[column]
	}
	return ""
}
