package moe

import (
	"errors"
	"fmt"
	"sync"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/checkpoint"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/try"
)

// A Model is a file of weights, mapped into memory. It is safe for concurrent use.
type Model struct {
	file *checkpoint.File

	mu       sync.Mutex
	closed   bool
	readers  int // of the mapping: calls under way, and work that is queued
	couriers map[*engine.Device]*engine.Courier
}

var (
	errNoModel = errors.New("the model is nil or zero; get one from moe.Open")
	errClosed  = errors.New("the model is closed")
)

// Open maps a GGUF file, or any part of a split one; or a safetensors file, index or folder.
// It reads only the headers. The files must not change until the model is closed.
func Open(path string) (*Model, error) {
	file, err := checkpoint.Open(path)
	if err != nil {
		return nil, fmt.Errorf("moe: %w", err)
	}
	return &Model{file: file, couriers: map[*engine.Device]*engine.Courier{}}, nil
}

// Close unmaps the files, once the work that is already queued is done with them. It does not wait
// for that. The model's layers can then only be freed. Closing again does nothing.
func (m *Model) Close() error {
	if m == nil || m.file == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	return m.finish()
}

// finish is called under mu.
func (m *Model) finish() error {
	if !m.closed || m.readers > 0 {
		return nil
	}
	for _, c := range m.couriers {
		go c.Close() // which a call of Submit may be holding up
	}
	return m.file.Close()
}

// hold keeps the files mapped until release.
func (m *Model) hold() error {
	if m == nil || m.file == nil {
		return errNoModel
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errClosed
	}
	m.readers++
	return nil
}

// share is hold, for a caller that has a hold already.
func (m *Model) share() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.readers++
}

func (m *Model) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.readers--
	_ = m.finish() // Close has returned, and nothing was written that could be lost
}

// courier is shared by the layers on a device, so that they need only one staging buffer.
func (m *Model) courier(q *device.Queue) *engine.Courier {
	m.mu.Lock()
	defer m.mu.Unlock()
	d := (*engine.Queue)(q).Device()
	if m.couriers[d] == nil {
		m.couriers[d] = new(engine.Courier)
	}
	return m.couriers[d]
}

// Layers returns the numbers of the layers that have routed experts, or nil if the model is closed.
func (m *Model) Layers() []int {
	if m.hold() != nil {
		return nil
	}
	defer m.release()
	return m.file.Layers()
}

// ExpertsUsed returns how many experts the model gives each token: the K of its [Routing].
func (m *Model) ExpertsUsed() (k int, err error) {
	err = m.perform(nil, func(*task) { k = try.Get(m.file.ExpertsUsed()) })
	return k, err
}

// A task is one call, during which the files stay mapped.
type task struct{ try.Scope }

func (m *Model) perform(q *device.Queue, body func(*task)) error {
	return try.Perform(q, func(w *task) {
		try.Must(m.hold())
		w.Defer(m.release)
		body(w)
	})
}
