package engine

import (
	"errors"
	"testing"
)

// newRemoteRig is a device whose memory has to be copied.
func newRemoteRig(t *testing.T) *rig {
	r := &rig{TB: t}
	r.fake, _ = newFake(64 * mib)
	r.info.Native = false
	r.d = NewDevice(r.fake, "fake:gpu:0")
	r.q = r.queue()
	return r
}

// double queues out[0] = 2 * in[0], which first calls before.
func (r *rig) double(c *Courier, out, in *Buffer, before func() error) {
	r.Helper()
	r.ok(c.Submit(r.q, Exchange{
		Inputs: []Range{{in, 0, in.Size()}},
		Output: Range{out, 0, 1},
		Work: func(in [][]byte, out []byte) error {
			err := before()
			out[0] = 2 * in[0][0]
			return err
		},
	}))
}

func TestQueueWorksDuringAnExchange(t *testing.T) {
	r, c := newRemoteRig(t), new(Courier)
	in, doubled, sum := r.value(r.q, 5), r.alloc(r.q, 1), r.alloc(r.q, 1)
	release := r.hold(r.q)
	r.increment(r.q, in, in, nil)

	// Each side waits to see the other at work.
	hostBegan, deviceBegan := make(chan struct{}), make(chan struct{})
	r.double(c, doubled, in, func() error { close(hostBegan); <-deviceBegan; return nil })
	r.ok(r.q.Run(nil, func([][]byte) error { close(deviceBegan); <-hostBegan; return nil }))
	r.increment(r.q, sum, doubled, nil)
	release()
	r.holds(r.q, sum, 13)

	c.Close()
	r.eventually("the courier has let go of its memory", func() bool { return r.pins.Load() == 0 })
}

func TestExchangesShareGrowingMemory(t *testing.T) {
	r, c := newRemoteRig(t), new(Courier)
	defer c.Close()
	release := r.hold(r.q)
	var outputs []*Buffer
	for i, size := range []int{1, 1, 5000, 2, 90_000} {
		in, out := r.alloc(r.q, size), r.alloc(r.q, 1)
		r.ok(r.q.Write(in, 0, []byte{byte(i)}))
		r.double(c, out, in, func() error { return nil })
		in.Free()
		outputs = append(outputs, out)
	}
	release()
	for i, out := range outputs {
		r.holds(r.q, out, byte(2*i))
	}
}

func TestExchangesCarryFaults(t *testing.T) {
	for _, r := range []*rig{newRig(t, 64*mib), newRemoteRig(t)} {
		c, broken := new(Courier), errors.New("broken")
		first, second, sound := r.alloc(r.q, 1), r.alloc(r.q, 1), r.alloc(r.q, 1)
		r.double(c, first, r.value(r.q, 1), func() error { return broken })
		r.double(c, second, first, func() error { return nil })
		r.double(c, sound, r.value(r.q, 4), func() error { return nil })
		r.spoiled(r.q, second, broken)
		r.holds(r.q, sound, 8)
		c.Close()
	}
}

func TestLostDeviceEndsTheWaitForAnExchange(t *testing.T) {
	r, c := newRemoteRig(t), new(Courier)
	out, never := r.alloc(r.q, 1), make(chan struct{})
	defer close(never)
	r.double(c, out, r.value(r.q, 1), func() error { <-never; return nil })
	r.increment(r.q, out, out, nil)
	r.lost.Store(true)
	r.is(r.q.Wait(), ErrDeviceLost)
}

func TestShieldedBufferPassesOnNoFault(t *testing.T) {
	r, broken := newRig(t, 64*mib), errors.New("broken")
	tally, out := r.value(r.q, 0), r.alloc(r.q, 1)
	tally.Shield()
	r.increment(r.q, tally, tally, broken)
	r.increment(r.q, out, tally, nil)
	r.holds(r.q, out, 2)
	r.is(r.q.Wait(), broken)
}
