package main

import (
	"errors"
	"fmt"
	"math"
)

// Decoding is split by whole ranges of experts, so that every token splits alike.
func moeSplitDecode(w *workload) job {
	return w.split(w.mixture.decode(), w.mixture.experts/w.mixture.used)
}

func moeSplitPrefill(w *workload) job { return w.split(w.mixture.prefill(), 1) }

// split places the first experts on the device, in steps of so many, as near as
// it can to where both sides take equally long: there, overlap matters most.
func (w *workload) split(p pass, step int) job {
	return w.experts(w.quantisedModel, p, func(r *expertsRun) job {
		experts, placed, rivals := w.mixture.experts, 0, map[string]float64{}
		var errs error
		timeAs := func(rival string, p pass) {
			ms, err := r.time(p)
			rivals[rival], errs = ms, errors.Join(errs, err)
		}
		return job{
			rivals: rivals,
			check: func() error {
				timeAs(allOnCPU, p)
				errs = errors.Join(errs, r.place(experts))
				timeAs(allOnGPU, p)
				if errs != nil {
					return errs
				}
				share := rivals[allOnCPU] / (rivals[allOnCPU] + rivals[allOnGPU])
				placed = min(max(step*int(math.Round(share*float64(experts/step))), step), experts-step)
				if err := r.place(placed); err != nil {
					return err
				}
				return r.check()
			},
			time: func() (float64, error) {
				timeAs(gpuHalf, p.keeping(0, placed))
				timeAs(cpuHalf, p.keeping(placed, experts))
				rivals[slowerHalf] = max(rivals[gpuHalf], rivals[cpuHalf])
				ms, err := r.time(p)
				return ms, errors.Join(errs, err)
			},
			remark: func(float64) (string, error) {
				return fmt.Sprintf("%d of %d experts are on the device", placed, experts), nil
			},
		}
	})
}

// place puts each layer's first experts on the device.
func (r *expertsRun) place(count int) (err error) {
	experts := make([]int, count)
	for i := range experts {
		experts[i] = i
	}
	for _, l := range r.layers {
		err = errors.Join(err, l.Place(experts...))
	}
	return err
}
