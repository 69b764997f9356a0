package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/device"
)

// A suite is the rows that run on one device, and what came of them.
type suite struct {
	device  device.Info
	size    size
	method  method
	files   string
	results []*result
}

// A result holds everybody's measurements of a row.
type result struct {
	row
	own   measurement
	peers []*measurement // empty if they were not asked for
	bytes int
	kept  int   // bytes of the result, or 0
	peak  int64 // device memory above the inputs, the result included

	rivals map[string]float64
	remark string
}

// A measurement is one implementation's time for a row, or why there is none.
type measurement struct {
	row, impl string
	ms        float64
	err       error
	plans     []string
}

// plan returns the suites that the options ask for, none of them empty.
func plan(o options, notes io.Writer) ([]*suite, error) {
	chosen, err := describe(o.device)
	if err != nil {
		return nil, err
	}
	host, err := describe("host")
	if err != nil {
		return nil, err
	}
	gpu := newSuite(chosen, o.gpuSize, gpuRows, o)
	if len(gpu.results) > 0 && chosen.Kind != "gpu" {
		_, _ = fmt.Fprintf(notes, "skipping the GPU rows: %s is not a GPU\n", chosen.Filter)
		gpu.results = nil
	}
	suites := []*suite{gpu, newSuite(host, o.hostSize, hostRows, o)}
	suites = slices.DeleteFunc(suites, func(s *suite) bool { return len(s.results) == 0 })
	if len(suites) == 0 {
		return nil, fmt.Errorf("no row that can run here matches %q", o.run)
	}
	return suites, nil
}

func describe(filter string) (device.Info, error) {
	q, err := device.Open(filter)
	if err != nil {
		return device.Info{}, err
	}
	info := q.Device()
	return info, q.Close()
}

func newSuite(d device.Info, size size, rows []row, o options) *suite {
	s := &suite{device: d, size: size, method: o.method, files: o.files}
	for _, row := range rows {
		if !o.run.MatchString(row.name) {
			continue
		}
		r := &result{row: row, own: measurement{row: row.name, impl: "anywarp"}}
		if o.peers {
			for _, peer := range slices.Concat(row.against, row.beside) {
				r.peers = append(r.peers, &measurement{row: row.name, impl: peer})
			}
		}
		s.results = append(s.results, r)
	}
	return s
}

// timeOurs checks and times our side of every row, and returns the failures.
func (s *suite) timeOurs(log *journal) error {
	q, err := device.Open(s.device.Filter)
	if err != nil {
		for _, r := range s.results {
			r.own.err = err
		}
		return err
	}
	w := newWorkload(q, s.size, s.method, s.files)
	for _, r := range s.results {
		if r.own.err = r.measure(w); r.own.err != nil && !errors.Is(r.own.err, errSkipped) {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, r.own.err))
		}
		log.record(s.device, &r.own)
		for _, m := range r.peers {
			if strings.HasPrefix(m.impl, rival) {
				m.ms, m.err = r.rivals[m.impl], r.own.err
				log.record(s.device, m)
			}
		}
	}
	return errors.Join(err, q.Close())
}

func (r *result) measure(w *workload) (err error) {
	job := r.ours(w)
	if job.free != nil {
		defer job.free()
	}
	r.own.plans = job.plans
	if err := job.check(); err != nil {
		return err
	}
	runtime.GC() // or the check's garbage is collected on the clock

	w.queue.ResetPeak()
	inputs := w.queue.Memory().InUse
	r.own.ms, err = job.time()
	r.bytes, r.kept, r.peak = job.bytes, job.kept, w.queue.Memory().Peak-inputs
	if r.rivals = job.rivals; err == nil && job.remark != nil {
		r.remark, err = job.remark(r.own.ms)
	}
	return err
}
