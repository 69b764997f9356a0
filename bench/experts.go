package main

import (
	"fmt"
	"path/filepath"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/moe"
	"github.com/anywarp/anywarp/npz"
)

// The bars that are not against a peer.
const (
	bandwidthBar = 0.8 // at least, of memory's, in decoding
	residentBar  = 1.1 // at most, times the weights
)

func moeDecode(w *workload) job {
	return w.experts(w.quantisedModel, w.mixture.decode(), func(r *expertsRun) job {
		j := r.jobForPeers("moe-decode")
		j.bytes = w.mixture.used * r.file.experts[0].Bytes()
		j.remark = func(ms float64) (string, error) {
			limit, err := memoryBandwidth(r.pass.calls*j.bytes, w.method)
			share := float64(j.bytes) / ms / 1e6 / limit
			return fmt.Sprintf("weights are read at %.3f of memory's %s GB/s %s",
				share, figure(limit), against(bandwidthBar, share >= bandwidthBar)), err
		}
		return j
	})
}

func moePrefill(w *workload) job {
	return w.experts(w.quantisedModel, w.mixture.prefill(), func(r *expertsRun) job {
		j := r.jobForPeers("moe-prefill")
		j.remark = func(float64) (string, error) { return residentRemark(r.file, w.mixture.tokens) }
		return j
	})
}

func moePrefillBFloat16(w *workload) job {
	return w.experts(w.bfloat16Model, w.mixture.prefill(), func(r *expertsRun) job { return r.jobForPeers("moe-prefill-bf16") })
}

func against(bar float64, met bool) string {
	if met {
		return fmt.Sprintf("(bar %v: met)", bar)
	}
	return fmt.Sprintf("(bar %v: short)", bar)
}

// An expertsRun is a model's layers, open on a workload's queue, and a pass over them.
type expertsRun struct {
	*workload
	file   modelFile
	pass   pass
	layers []*moe.Layer
}

// experts opens a model for the job that build returns.
func (w *workload) experts(write func() (modelFile, error), p pass, build func(*expertsRun) job) job {
	failed := func(err error) job { return job{check: func() error { return err }} }
	file, err := write()
	if err != nil {
		return failed(err)
	}
	model, err := moe.Open(file.path)
	if err != nil {
		return failed(err)
	}
	r := &expertsRun{workload: w, file: file, pass: p}
	free := func() {
		for _, l := range r.layers {
			l.Free()
		}
		_ = model.Close() // it was only read
	}
	for index := range min(file.layers, p.calls) {
		l, err := model.Layer(w.queue, index)
		if err != nil {
			free()
			return failed(err)
		}
		r.layers = append(r.layers, l)
	}
	j := build(r)
	j.free = free
	return j
}

// jobForPeers returns a job that leaves its inputs where the row's peers look for them.
func (r *expertsRun) jobForPeers(row string) job {
	return job{
		check: func() error {
			all := upload(r.queue, r.pass)
			defer all.free()
			arrays := map[string]array.Any{"x": all.x, "ids": all.ids, "weights": all.weights}
			if err := npz.Save(filepath.Join(r.files, row+".npz"), arrays); err != nil {
				return err
			}
			return r.check()
		},
		time: func() (float64, error) { return r.time(r.pass) },
	}
}

func (r *expertsRun) check() error {
	all := upload(r.queue, r.pass)
	defer all.free()
	var got []float32
	for i := range r.pass.calls {
		y, _ := r.apply(i, all.call(i)) // the array carries the error
		values, err := download(y, r.pass.tokens, r.mixture.hidden)
		y.Free()
		if err != nil {
			return err
		}
		got = append(got, values...)
	}
	return r.file.verify(r.pass, got)
}

// time returns the milliseconds that one of a pass's calls takes.
func (r *expertsRun) time(p pass) (float64, error) {
	all := upload(r.queue, p)
	defer all.free()
	calls := make([]routed, p.calls)
	for i := range calls {
		calls[i] = all.call(i)
	}
	next := 0
	return r.timer(p.calls, func() error {
		y, err := r.apply(next, calls[next])
		y.Free()
		next = (next + 1) % p.calls
		return err
	})()
}

func (r *expertsRun) apply(call int, in routed) (*array.Array[float32], error) {
	return r.layers[call%len(r.layers)].Apply(in.x, in.ids, in.weights)
}

// routed is tokens and their routes, on a device.
type routed struct {
	x, weights *array.Array[float32]
	ids        *array.Array[int32]
}

// upload returns arrays that carry any error.
func upload(q *device.Queue, p pass) (all routed) {
	rows := p.calls * p.tokens
	all.x, _ = array.From(q, p.x, p.calls, p.tokens, len(p.x)/rows)
	all.ids, _ = array.From(q, p.ids, p.calls, p.tokens, len(p.ids)/rows)
	all.weights, _ = array.From(q, p.weights, all.ids.Shape()...)
	return all
}

func (all routed) call(i int) routed {
	return routed{x: all.x.Slice("?", i), ids: all.ids.Slice("?", i), weights: all.weights.Slice("?", i)}
}

func (all routed) free() {
	all.x.Free()
	all.ids.Free()
	all.weights.Free()
}
