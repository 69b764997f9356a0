package catalog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/engine"
)

// Variable names the environment variable that holds the default filter.
const Variable = "ANYWARP_DEVICE"

// ErrNoDevice is wrapped when a filter is well formed and matches nothing.
var ErrNoDevice = errors.New("no device matches")

var preload sync.Once

// Open returns a new queue on the best device that matches a filter.
func (c *Catalog) Open(filter string) (*engine.Queue, error) {
	if err := engine.CheckEnvironment(); err != nil {
		return nil, err
	}
	subject := fmt.Sprintf("filter %q", filter)
	if strings.TrimSpace(filter) == "" {
		filter = os.Getenv(Variable)
		subject = fmt.Sprintf("filter %q (from %s)", filter, Variable)
	}
	s := search{sources: c.sources, terms: []term{{}}, unguided: strings.TrimSpace(filter) == ""}
	advice := "; fix that, or set " + Variable + "=host to choose the CPU"
	if s.unguided {
		subject = "the default filter"
	} else {
		var err error
		if s.terms, err = parse(filter, c.Backends()); err != nil {
			return nil, fmt.Errorf("%s: %w", subject, err)
		}
		advice = `; fix that, or use "host" to choose the CPU`
	}

	for d := range s.candidates {
		if d.Info().Kind == "gpu" {
			// The driver takes over 100 ms to open a GPU, which is time to spare.
			preload.Do(func() { go frontend.Preload() })
		}
		q, err := d.NewQueue()
		if err != nil {
			s.problems = append(s.problems, problem{err: err})
			continue
		}
		if err := s.err(); err != nil {
			c.warn(subject, d, err)
		}
		return q, nil
	}
	if err := s.err(); err != nil {
		if _, broken := list(c.where(term{backend: "host"}.reaches)); broken != nil {
			advice = ""
		}
		return nil, fmt.Errorf("%s reaches a device that is present but unusable: %w%s", subject, err, advice)
	}
	return nil, fmt.Errorf("%w %s%s", ErrNoDevice, subject, c.explain(s.terms))
}

func (c *Catalog) where(keep func(source) bool) []*loader {
	return slices.DeleteFunc(slices.Clone(c.sources), func(s *loader) bool { return !keep(s.source) })
}

// explain says why the backends that the terms reach have no devices, and which
// devices there are. It loads no slow source for that alone, since the program
// may well go on to try another filter.
func (c *Catalog) explain(terms []term) string {
	reached := func(s source) bool { return slices.ContainsFunc(terms, func(t term) bool { return t.reaches(s) }) }
	var text strings.Builder
	_, missing := list(c.where(reached))
	for _, m := range missing {
		fmt.Fprintf(&text, " (%v)", m.Err())
	}

	quick := func(s source) bool { return reached(s) || s.likely == nil && s.within == "" }
	devices, _ := list(c.where(quick))
	names := make([]string, len(devices))
	for i, d := range devices {
		names[i] = d.String()
	}
	for _, s := range c.where(func(s source) bool { return !quick(s) && s.within == "" }) {
		names = append(names, "and any of "+s.backends[0])
	}
	return text.String() + "; the devices are " + strings.Join(names, ", ")
}

// warn logs a fallback once, however many queues a service opens.
func (c *Catalog) warn(subject string, chosen *engine.Device, reason error) {
	if _, logged := c.warnings.LoadOrStore(subject, nil); !logged {
		slog.Warn("anywarp: passing over an unusable device", "for", subject, "using", chosen.String(), "reason", reason)
	}
}
