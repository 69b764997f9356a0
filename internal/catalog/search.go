package catalog

import (
	"errors"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/engine"
)

// A search goes through the devices that a filter selects, best first. It loads
// a source only when all better devices have been turned down.
type search struct {
	sources  []*loader
	terms    []term
	unguided bool // the user gave no filter
	problems []problem
}

// A problem is a device that is present but unusable.
type problem struct {
	err    error
	source *loader // if it failed to list the device, rather than to open it
}

func (s *search) err() error {
	errs := make([]error, len(s.problems))
	for i, p := range s.problems {
		errs[i] = p.err
	}
	return errors.Join(errs...)
}

func (s *search) candidates(yield func(*engine.Device) bool) {
	for _, kind := range kinds {
		for i, from := range s.sources {
			terms := slices.DeleteFunc(slices.Clone(s.terms), func(t term) bool { return !t.reaches(from.source) || !t.allows(kind) })
			if len(terms) == 0 || !from.mayHave(kind) || s.unguided && from.likely != nil && !from.likely() {
				continue
			}
			if s.barred(from) {
				return
			}
			for _, d := range s.selected(terms, kind, i) {
				if s.barred(from) || !yield(d) {
					return
				}
			}
		}
	}
}

// barred reports whether to take a device of a source would be to pass over one
// that the user may have meant. Only a filter that lists alternatives has agreed
// to that. But a source's failure to list some devices does not hide its others.
func (s *search) barred(from *loader) bool {
	return len(s.terms) == 1 && slices.ContainsFunc(s.problems, func(p problem) bool {
		return p.source != from && (!s.unguided || !errors.Is(p.err, backend.ErrIntegrated))
	})
}

// selected returns the devices of one kind that the terms take from the ith source.
func (s *search) selected(terms []term, kind string, i int) []*engine.Device {
	from := s.sources[i]
	taken := make(map[*engine.Device]bool)
	for _, t := range terms {
		before := 0
		if t.number != "" {
			for _, earlier := range s.sources[:i] {
				before += len(s.matches(t, earlier))
			}
		}
		for n, d := range s.matches(t, from) {
			if d.Info().Kind == kind && t.selects(before+n) {
				taken[d] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(from.load().devices), func(d *engine.Device) bool { return !taken[d] })
}

// matches returns the devices of a source that a term matches, its number aside.
func (s *search) matches(t term, from *loader) []*engine.Device {
	if !t.reaches(from.source) {
		return nil
	}
	l := from.load()
	m := Missing{from.backends[0], l.err}
	if l.err != nil && m.Unusable() && !slices.ContainsFunc(s.problems, func(p problem) bool { return p.source == from }) {
		s.problems = append(s.problems, problem{m.Err(), from})
	}
	return slices.DeleteFunc(slices.Clone(l.devices), func(d *engine.Device) bool { return !t.matches(from.source, d.Info()) })
}
