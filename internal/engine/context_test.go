package engine

import (
	"context"
	"testing"
	"time"

	"github.com/anywarp/anywarp/internal/backend"
)

func TestCancelledCopiesLeaveTheCallersMemoryAlone(t *testing.T) {
	r := newRig(t, 64*mib)
	b := r.alloc(r.q, mib)
	r.ok(r.q.Zero(b, 0, mib))
	release := r.hold(r.q)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	mine := make([]byte, mib)
	mine[0] = 7
	r.is(r.q.WithContext(ctx).Read(mine, b, 0), context.DeadlineExceeded)
	r.is(r.q.WithContext(ctx).Write(b, 0, mine), context.DeadlineExceeded)
	elsewhere := newRig(t, 64*mib)
	r.is(elsewhere.q.WithContext(ctx).Copy(elsewhere.alloc(elsewhere.q, 1), 0, b, 0, 1), context.DeadlineExceeded)
	release()
	r.holds(r.q, b, 0)
	r.equal("the caller's memory", mine[0], 7)
}

func TestCloseFinishesAfterItsContext(t *testing.T) {
	r := newRig(t, 64*mib)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r.ok(r.queue().WithContext(ctx).Close())

	b, release := r.value(r.q, 1), r.hold(r.q)
	r.is(r.q.WithContext(ctx).Close(), context.Canceled)
	r.is(b.Err(), ErrFreed)
	release()
	r.eventually("the queue is gone", func() bool { return len(r.d.openStreams()) == 0 })
}

func TestLostDeviceIsTyped(t *testing.T) {
	r := newRig(t, 64*mib)
	r.value(r.q, 1)
	r.lost.Store(true)
	r.is(r.q.Wait(), ErrDeviceLost)
	r.is(r.q.Wait(), errLost)
}

func TestRefusalByALostDeviceFailsTheQueue(t *testing.T) {
	r := newRig(t, 64*mib)
	lost := r.kernel(backend.Mark(errLost, ErrDeviceLost))
	r.is(r.q.Launch(lost, oneBlock, 0, nil), ErrDeviceLost)
	r.is(r.q.Err(), errLost)
	_, err := r.q.Alloc(1)
	r.is(err, ErrDeviceLost)
}
