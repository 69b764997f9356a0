package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/cache"
)

// A process is a worker. A wrong kernel or a vendor's compiler may crash or
// hang, and those compilers seldom use two cores within one process.
type process struct {
	device   device.Info
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
	stderr   bytes.Buffer
	patience time.Duration
}

func start(filter string, patience time.Duration) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self, "-worker", "--", filter), patience: patience}
	// These kernels never run again, and would push useful ones out of the caches.
	p.cmd.Env = append(os.Environ(), cache.DirVariable+"=off", "CUDA_CACHE_DISABLE=1", "POCL_KERNEL_CACHE=0")
	p.cmd.Stderr = &p.stderr
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	return p, p.receive(&p.device)
}

// try runs a program. After an error, the process is gone.
func (p *process) try(index int) (v verdict, err error) {
	_, _ = fmt.Fprintln(p.requests, index) // if the worker is dead, receive finds out why
	err = p.receive(&v)
	return v, err
}

func (p *process) receive(answer any) error {
	kill := func() { _ = p.cmd.Process.Kill() } // it may have ended already
	timer := time.AfterFunc(p.patience, kill)
	err := p.answers.Decode(answer)
	inTime := timer.Stop()
	if err == nil && inTime {
		return nil
	}
	if err != io.EOF {
		kill()
	}
	ending := p.cmd.Wait()
	if !inTime {
		return fmt.Errorf("no answer in %v", p.patience)
	}
	const most = 4000
	return fmt.Errorf("the worker ended (%w): %.*s", ending, most, bytes.TrimSpace(p.stderr.Bytes()))
}

func (p *process) stop() {
	_ = p.requests.Close()
	_ = p.cmd.Wait() // it has given all its answers
}
