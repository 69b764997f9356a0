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
	subject := fmt.Sprintf("filter %q", filter)
	if strings.TrimSpace(filter) == "" {
		filter = os.Getenv(Variable)
		subject = fmt.Sprintf("filter %q (from %s)", filter, Variable)
	}
	terms, advice := []term{{}}, "; fix that, or set "+Variable+"=host to choose the CPU"
	if strings.TrimSpace(filter) == "" {
		subject = "the default filter"
	} else {
		var err error
		if terms, err = parse(filter, c.backends()); err != nil {
			return nil, fmt.Errorf("%s: %w", subject, err)
		}
		advice = `; fix that, or use "host" to choose the CPU`
	}

	// Only a filter that lists alternatives has agreed to a second best.
	fallBack := len(terms) > 1
	candidates, problems := c.match(terms)
	for _, d := range candidates {
		if problems != nil && !fallBack {
			break
		}
		if d.Info().Kind == "gpu" {
			// The driver takes over 100 ms to open a GPU, which is time to spare.
			preload.Do(func() { go frontend.Preload() })
		}
		q, err := d.NewQueue()
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if problems != nil {
			c.warn(subject, d, errors.Join(problems...))
		}
		return q, nil
	}
	if problems != nil {
		if _, broken := c.match([]term{{backend: "host"}}); broken != nil {
			advice = ""
		}
		return nil, fmt.Errorf("%s reaches a device that is present but unusable: %w%s", subject, errors.Join(problems...), advice)
	}
	return nil, fmt.Errorf("%w %s%s", ErrNoDevice, subject, c.explain(terms))
}

// match returns the devices that the terms select, best first, and the failures
// of backends that might have had more.
func (c *Catalog) match(terms []term) (candidates []*engine.Device, problems []error) {
	counts := make([]int, len(terms))
	for _, s := range c.sources {
		if !slices.ContainsFunc(terms, func(t term) bool { return t.reaches(s.source) }) {
			continue
		}
		devices, err := s.load()
		if m := (Missing{s.backends[0], err}); err != nil && m.Unusable() {
			problems = append(problems, m.Err())
		}
		for _, d := range devices {
			selected := false
			for i, t := range terms {
				if t.reaches(s.source) && t.matches(d.Info().Backend, d.Info().Kind) {
					selected = selected || t.selects(counts[i])
					counts[i]++
				}
			}
			if selected {
				candidates = append(candidates, d)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *engine.Device) int {
		return slices.Index(kinds, a.Info().Kind) - slices.Index(kinds, b.Info().Kind)
	})
	return candidates, problems
}

// explain says why the backends that the terms name have no devices, and which
// devices there are.
func (c *Catalog) explain(terms []term) string {
	devices, missing := c.List()
	var text strings.Builder
	for _, m := range missing {
		if slices.ContainsFunc(terms, func(t term) bool { return t.backend == m.Backend }) {
			fmt.Fprintf(&text, " (%v)", m.Err())
		}
	}
	names := make([]string, len(devices))
	for i, d := range devices {
		names[i] = d.String()
	}
	return text.String() + "; the devices are " + strings.Join(names, ", ")
}

// warn logs a fallback once, however many queues a service opens.
func (c *Catalog) warn(subject string, chosen *engine.Device, problem error) {
	if _, logged := c.warnings.LoadOrStore(subject, nil); !logged {
		slog.Warn("anywarp: passing over an unusable device", "for", subject, "using", chosen.String(), "reason", problem)
	}
}
