package fsa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Format says what the lines of a text mean. The zero value is k2's, for an
// acceptor with numbers as labels:
//
//	source target label [score]
//	...
//	final
type Format struct {
	// OpenFst selects the text of fstcompile and fstprint. It has costs, which are
	// negated scores, in lines of any order. The first line's state starts, and
	// any states may be final, each with a line of "state [cost]".
	OpenFst bool

	// Transducer says that an aux label follows each label. Only reading needs
	// it, as "0 1 2 3" may end in a score or in an aux label.
	Transducer bool

	// With a table, that column holds symbols in place of numbers.
	Symbols, AuxSymbols *Symbols
}

// Advice for text that may be sound in another format.
const (
	tryTransducer = "; if this is a transducer, set Format.Transducer"
	tryAcceptor   = "; if this is an acceptor, leave Format.Transducer unset"
	tryOpenFst    = "; if this is OpenFst's text, set Format.OpenFst"
)

// noTarget marks the Arc that stands for a final state's line.
const noTarget = -1

// parseFinal reads "state [cost]".
func (f Format) parseFinal(fields []string) (arc Arc, err error) {
	arc = Arc{Target: noTarget, Label: Final}
	if f.Transducer {
		arc.Aux = Final
	}
	if arc.Source, err = parseState(fields[0]); err != nil || len(fields) == 1 {
		return arc, err
	}
	if !f.OpenFst {
		return arc, errors.New("it has 2 fields, but an arc has at least 3, and the final state stands alone" + tryOpenFst)
	}
	arc.Score, err = f.parseScore(fields[1])
	return arc, err
}

// parseArc reads "source target label [aux] [score]".
func (f Format) parseArc(fields []string) (arc Arc, err error) {
	if arc.Source, err = parseState(fields[0]); err != nil {
		return arc, err
	}
	if arc.Target, err = parseState(fields[1]); err != nil {
		return arc, err
	}
	if arc.Label, err = parseLabel(fields[2], f.Symbols, "Symbols"); err != nil {
		return arc, err
	}
	rest, advice := fields[3:], tryTransducer
	if f.Transducer {
		if arc.Aux, rest, err = f.parseAux(rest); err != nil {
			return arc, err
		}
		if arc.Label == Final && arc.Aux == Epsilon { // k2 writes either
			arc.Aux = Final
		}
		advice = ""
	}
	switch {
	case len(rest) > 1:
		err = fmt.Errorf("it ends in %.40q, where only a score may be%s", strings.Join(rest, " "), advice)
	case len(rest) == 1:
		if arc.Score, err = f.parseScore(rest[0]); errors.Is(err, errNoNumber) {
			err = fmt.Errorf("%w%s", err, advice)
		}
	}
	return arc, err
}

// parseAux takes an aux label, which k2 may have put in brackets, from the front of fields.
func (f Format) parseAux(fields []string) (aux int32, rest []string, err error) {
	if len(fields) == 0 {
		return 0, nil, errors.New("it has no aux label" + tryAcceptor)
	}
	field, rest := fields[0], fields[1:]
	if _, isSymbol := f.AuxSymbols.Label(field); !isSymbol && field[0] == '[' {
		end := slices.IndexFunc(fields, func(s string) bool { return strings.HasSuffix(s, "]") })
		if end < 0 {
			return 0, nil, errors.New("its list of aux labels has no closing ]")
		}
		list := strings.Join(fields[:end+1], " ")
		labels := strings.Fields(strings.ReplaceAll(list[1:len(list)-1], ",", " "))
		rest = fields[end+1:]
		switch {
		case len(labels) == 0:
			return Epsilon, rest, nil
		case len(labels) > 1:
			return 0, nil, fmt.Errorf("it has %d aux labels, and an arc holds one; spread them over a chain of arcs", len(labels))
		case f.AuxSymbols == nil || end > 0: // else it is an unknown symbol, such as [noise]
			field = labels[0]
		}
	}
	if aux, err = parseLabel(field, f.AuxSymbols, "AuxSymbols"); err != nil && len(rest) == 0 {
		if _, notScore := f.parseScore(field); notScore == nil {
			err = fmt.Errorf("%.40q is not an aux label%s", field, tryAcceptor)
		}
	}
	return aux, rest, err
}

func parseState(field string) (int32, error) {
	const highest = math.MaxInt32 - 1
	state, err := strconv.ParseInt(field, 10, 32)
	if err != nil || state < 0 || state > highest {
		return 0, fmt.Errorf("the state %.40q is not a whole number from 0 to %d", field, highest)
	}
	return int32(state), nil
}

// parseLabel reads a symbol if there is a table, which is the Format's field named option.
func parseLabel(field string, table *Symbols, option string) (int32, error) {
	if label, ok := table.Label(field); ok {
		return label, nil
	}
	label, err := strconv.ParseInt(field, 10, 32)
	switch {
	case table != nil && label != Final:
		return 0, fmt.Errorf("the symbol %.40q is not in Format.%s", field, option)
	case err != nil:
		return 0, fmt.Errorf("the label %.40q is not a 32-bit integer; if it is a symbol, set Format.%s", field, option)
	case label < Final:
		return 0, fmt.Errorf("the label is %d; the only negative label is -1", label)
	}
	return int32(label), nil
}

var errNoNumber = errors.New("is not a number")

// parseScore reads a score, or a cost as one. What is too low for a float32 becomes -Inf.
func (f Format) parseScore(field string) (float32, error) {
	x, err := strconv.ParseFloat(field, 32)
	name := "score"
	if f.OpenFst {
		x, name = 0-x, "cost" // -x would make -0 of 0
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("the %s %.40q %w", name, field, errNoNumber)
	case math.IsNaN(x):
		return 0, fmt.Errorf("the %s is NaN", name)
	case math.IsInf(x, 1):
		return 0, fmt.Errorf("the %s %.40q is infinitely good as a float32; only an impossible arc's may be infinite", name, field)
	}
	return float32(x), nil
}
