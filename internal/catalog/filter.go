package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
)

// kinds lists the kinds of device, best first.
var kinds = []string{"gpu", "cpu", "accelerator"}

// A term is one comma-separated part of a filter. An empty field matches all.
type term struct {
	backend, kind string
	number        string // in decimal, counting the devices that match the rest
}

// parse reads a filter's terms, of which it has at least one.
func parse(filter string, backends []string) ([]term, error) {
	var terms []term
	for text := range strings.SplitSeq(filter, ",") {
		var t term
		for word := range strings.SplitSeq(text, ":") {
			if err := t.add(strings.TrimSpace(word), backends); err != nil {
				return nil, err
			}
		}
		if t != (term{}) {
			terms = append(terms, t)
		}
	}
	if terms == nil {
		return nil, errors.New("it names no backend, kind or number; " + grammar(backends))
	}
	return terms, nil
}

func (t *term) add(word string, backends []string) error {
	var (
		field *string
		role  string
	)
	switch lower := strings.ToLower(word); {
	case word == "":
		return nil
	case slices.Contains(backends, lower):
		field, role = &t.backend, "backends"
	case slices.Contains(kinds, lower):
		field, role = &t.kind, "kinds"
	case strings.Trim(word, "0123456789") == "":
		field, role = &t.number, "numbers"
	default:
		return fmt.Errorf("unknown word %q; %s", word, grammar(backends))
	}
	if *field != "" {
		return fmt.Errorf("%q and %q are both %s; separate alternatives with a comma", *field, word, role)
	}
	*field = strings.ToLower(word)
	return nil
}

func grammar(backends []string) string {
	return fmt.Sprintf("a filter is backend:kind:number, each part optional, where backend is one of %s and kind is one of %s",
		strings.Join(backends, ", "), strings.Join(kinds, ", "))
}

// reaches reports whether any device of a source could match.
func (t term) reaches(s source) bool {
	return (t.kind == "" || s.mayHave(t.kind)) && (slices.Contains(s.backends, t.backend) || t.backend == "" && !s.byName)
}

func (t term) allows(kind string) bool { return t.kind == "" || t.kind == kind }

// matches reports whether a device matches, given a source that the term reaches.
func (t term) matches(s source, d *backend.Info) bool {
	if !t.allows(d.Kind) {
		return false
	}
	if t.backend == "" {
		return !d.ByName
	}
	return t.backend == d.Backend || s.within != ""
}

// selects reports whether the term takes the nth of the devices that it matches.
func (t term) selects(n int) bool {
	number, err := strconv.Atoi(t.number)
	return t.number == "" || err == nil && number == n
}
