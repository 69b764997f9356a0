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
	checker  bool     // its devices are chosen only by backend name
	list     func() ([]backend.Device, error)
}

// A Catalog loads each source at most once, when a filter first needs it.
type Catalog struct {
	sources  []*loader
	planned  []string // backends that filters may name, but that have no source
	warnings sync.Map // those already logged
}

type loader struct {
	source
	load func() ([]*engine.Device, error)
}

func newCatalog(sources []source, planned []string) *Catalog {
	c := &Catalog{planned: planned}
	for _, s := range sources {
		c.sources = append(c.sources, &loader{s, sync.OnceValues(s.devices)})
	}
	return c
}

func (s source) devices() ([]*engine.Device, error) {
	listed, err := s.list()
	if err != nil {
		return nil, err
	}
	var devices []*engine.Device
	counts := make(map[string]int)
	for _, d := range listed {
		info := d.Info()
		group := info.Backend + ":" + info.Kind
		devices = append(devices, engine.NewDevice(d, fmt.Sprintf("%s:%d", group, counts[group])))
		counts[group]++
	}
	return devices, nil
}

func (c *Catalog) backends() []string {
	var names []string
	for _, s := range c.sources {
		names = append(names, s.backends...)
	}
	return slices.Concat(names, c.planned)
}

// A Missing is a backend that has no devices to offer.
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

// errPlanned is an ErrAbsent that makes no claim about the hardware.
type errPlanned struct{}

func (errPlanned) Error() string { return "this version of Anywarp has no such backend" }
func (errPlanned) Unwrap() error { return backend.ErrAbsent }

// List loads every backend, and opens no device.
func (c *Catalog) List() ([]*engine.Device, []Missing) {
	var (
		all     []*engine.Device
		missing []Missing
	)
	for _, s := range c.sources {
		devices, err := s.load()
		all = append(all, devices...)
		if err != nil {
			for _, name := range s.backends {
				missing = append(missing, Missing{name, err})
			}
		}
	}
	for _, name := range c.planned {
		missing = append(missing, Missing{name, errPlanned{}})
	}
	return all, missing
}
