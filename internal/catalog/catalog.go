// Package catalog lists the devices of every backend, and chooses among them by
// filter string.
package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/engine"
)

// A source is a package that lists the devices of one or more backends.
type source struct {
	backends []string
	kinds    []string // those that its devices can be; it is not loaded for others
	byName   bool     // its devices are chosen only by backend name
	// list may return devices together with an error, about others.
	list func() ([]backend.Device, error)
	// likely, if set, marks a source that is slow to load, and tells cheaply
	// whether it could have the best device.
	likely func() bool

	// A source with no list is another name for some devices of an earlier one.
	within string
	narrow func([]backend.Device, error) ([]backend.Device, error)
}

// A Catalog loads each source at most once, when a filter first needs it.
type Catalog struct {
	sources  []*loader
	warnings sync.Map // those already logged
}

type loader struct {
	source
	load func() listing
}

// A listing is what a source gave.
type listing struct {
	listed  []backend.Device
	devices []*engine.Device // one for each of listed
	err     error
}

func newCatalog(sources []source) *Catalog {
	c := new(Catalog)
	for _, s := range sources {
		load := s.devices
		if s.within != "" {
			whole := c.sources[slices.IndexFunc(c.sources, func(l *loader) bool { return l.backends[0] == s.within })]
			load = func() listing { return s.part(whole.load()) }
		}
		c.sources = append(c.sources, &loader{s, sync.OnceValue(load)})
	}
	return c
}

func (s source) devices() (l listing) {
	l.listed, l.err = s.list()
	counts := make(map[string]int)
	for _, d := range l.listed {
		info := d.Info()
		group := info.Backend + ":" + info.Kind
		l.devices = append(l.devices, engine.NewDevice(d, fmt.Sprintf("%s:%d", group, counts[group])))
		counts[group]++
	}
	return l
}

func (s source) part(whole listing) (l listing) {
	l.listed, l.err = s.narrow(whole.listed, whole.err)
	for _, d := range l.listed {
		l.devices = append(l.devices, whole.devices[slices.Index(whole.listed, d)])
	}
	return l
}

func (s source) mayHave(kind string) bool { return s.kinds == nil || slices.Contains(s.kinds, kind) }

// Backends returns the names that a filter may use, and loads no driver.
func (c *Catalog) Backends() []string {
	var names []string
	for _, s := range c.sources {
		names = append(names, s.backends...)
	}
	return names
}

// A Missing is a backend that has no devices to offer, or not all that it should.
type Missing struct {
	Backend string
	Reason  error
}

// Unusable reports whether the hardware is there, and something is wrong.
func (m Missing) Unusable() bool { return !errors.Is(m.Reason, backend.ErrAbsent) }

// Err returns the reason, with the backend's name.
func (m Missing) Err() error {
	if strings.HasPrefix(m.Reason.Error(), m.Backend+":") {
		return m.Reason
	}
	return fmt.Errorf("%s: %w", m.Backend, m.Reason)
}

// List loads every backend, and opens no device.
func (c *Catalog) List() ([]*engine.Device, []Missing) { return list(c.sources) }

func list(sources []*loader) (all []*engine.Device, missing []Missing) {
	for _, s := range sources {
		l := s.load()
		if s.within == "" {
			all = append(all, l.devices...)
		}
		if l.err != nil {
			for _, name := range s.backends {
				missing = append(missing, Missing{name, l.err})
			}
		}
	}
	return all, missing
}
