package harness

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
	"github.com/anywarp/anywarp/kernel"
)

// A verdict is a worker's answer about one program.
type verdict struct {
	Faulted bool   // Go panicked in some thread, so the program ran only with its checks
	Problem string // empty if the device agreed with Go
}

// work tries, on one device, each program whose index arrives on standard
// input. Its first answer names the device.
func work(programs []prelude.Program, filter string) error {
	checked, err := device.Open(filter)
	if err != nil {
		return err
	}
	unchecked, err := withoutChecker(checked)
	if err != nil {
		return err
	}
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for err = answers.Encode(checked.Device()); err == nil; {
		var i int
		if err = requests.Decode(&i); err == nil {
			err = answers.Encode(program(programs[i]).try(checked, unchecked))
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (p program) try(checked, unchecked *device.Queue) verdict {
	want := p.runNatively(checked.Device().WarpSize)
	problem := func(mode string, q *device.Queue, options ...kernel.Option) string {
		got, err := p.runOn(q, options...)
		if err != nil {
			return mode + ": " + err.Error()
		}
		if difference := p.compare(got, want); difference != "" {
			return mode + ": " + difference
		}
		return ""
	}
	v := verdict{Faulted: len(want.faults) > 0, Problem: problem("checked", checked)}
	if v.Problem == "" && !v.Faulted {
		v.Problem = problem("unchecked", unchecked, kernel.Unchecked())
	}
	return v
}

// withoutChecker returns a queue on which kernel.Unchecked takes effect. A
// simulator would keep the checks, and so never run the code that a GPU gets.
func withoutChecker(q *device.Queue) (*device.Queue, error) {
	simulators, err := sim.Devices()
	for _, d := range simulators {
		if name := d.Info().Backend; name == q.Device().Backend {
			own, err := engine.NewDevice(trusting{d}, name).NewQueue()
			return (*device.Queue)(own), err
		}
	}
	return q, err
}

type trusting struct{ backend.Device }

func (t trusting) Info() backend.Info {
	info := t.Device.Info()
	info.Checker = false
	return info
}
