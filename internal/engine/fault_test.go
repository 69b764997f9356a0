package engine

import (
	"errors"
	"testing"
)

var errFirst, errSecond = errors.New("first fault"), errors.New("second fault")

func TestFaultSpoilsOnlyWhatDependsOnIt(t *testing.T) {
	r := newRig(t, 64*mib)
	input, bad, derived, copied, unrelated := r.value(r.q, 1), r.alloc(r.q, 1), r.alloc(r.q, 1), r.alloc(r.q, 1), r.alloc(r.q, 1)
	release := r.hold(r.q)
	r.increment(r.q, bad, input, errFirst)
	r.increment(r.q, derived, bad, nil)
	r.ok(r.q.Copy(copied, 0, derived, 0, 1))
	r.increment(r.q, unrelated, input, nil)
	release()

	r.holds(r.q, input, 1)
	r.holds(r.q, unrelated, 2)
	r.is(r.q.Wait(), errFirst)
	r.ok(r.q.Wait())
	for _, b := range []*Buffer{bad, derived, copied, bad} {
		r.spoiled(r.q, b, errFirst)
	}
	r.ok(r.q.Close())
}

func TestFaultCrossesQueuesWithTheData(t *testing.T) {
	r := newRig(t, 64*mib)
	child, err := r.q.Child()
	r.ok(err)
	x, y := r.value(r.q, 1), r.alloc(r.q, 1)
	release := r.hold(child)
	r.increment(child, x, x, errFirst)
	r.increment(r.q, y, x, nil)
	release()
	r.ok(r.q.Wait())
	r.spoiled(r.q, y, errFirst)
	r.is(child.Wait(), errFirst)
	r.equal("reports", r.reports.Load(), r.launches.Load())
}

func TestUnreportedFaultSurvivesLaterWrites(t *testing.T) {
	r := newRig(t, 64*mib)
	good, x := r.value(r.q, 1), r.alloc(r.q, 2)
	r.increment(r.q, x, good, errFirst)
	r.holds(r.q, good, 1)
	r.increment(r.q, x, good, nil)
	r.ok(r.q.Write(x, 1, []byte{0}))
	r.spoiled(r.q, x, errFirst)
}

func TestReportedFaultIsCleared(t *testing.T) {
	for name, report := range map[string]func(*rig, *Buffer){
		"by Wait":          func(r *rig, _ *Buffer) { r.is(r.q.Wait(), errFirst) },
		"by Read":          func(r *rig, b *Buffer) { r.spoiled(r.q, b, errFirst) },
		"by another queue": func(r *rig, b *Buffer) { r.spoiled(r.queue(), b, errFirst) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 64*mib)
			x := r.value(r.q, 1)
			r.increment(r.q, x, x, errFirst)
			r.increment(r.q, x, x, errSecond)
			report(r, x)
			r.increment(r.q, x, r.value(r.q, 3), nil)
			r.holds(r.q, x, 4)
			r.ok(r.q.Wait())
		})
	}
}

func TestUpdateInPlaceKeepsAReportedFault(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.value(r.q, 1)
	r.increment(r.q, x, x, errFirst)
	r.spoiled(r.q, x, errFirst)
	r.increment(r.q, x, x, nil)
	r.spoiled(r.q, x, errFirst)
}

func TestReadLeavesTheFaultForWait(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.value(r.q, 1)
	r.increment(r.q, x, x, errFirst)
	r.spoiled(r.q, x, errFirst)
	r.spoiled(r.q, x, errFirst)
	r.is(r.q.Wait(), errFirst)
}

func TestWaitSpeaksForLaterFaults(t *testing.T) {
	r := newRig(t, 64*mib)
	x, y, z := r.value(r.q, 1), r.value(r.q, 1), r.value(r.q, 1)
	r.increment(r.q, x, x, errFirst)
	r.increment(r.q, y, y, errSecond)
	r.increment(r.q, z, z, errSecond)
	r.is(r.q.Wait(), errFirst)
	r.ok(r.q.Wait())
	r.spoiled(r.q, y, errSecond)
	r.increment(r.q, z, r.value(r.q, 2), nil)
	r.holds(r.q, z, 3)
}

func TestResultOfAKnownFaultMustBeReportedAfresh(t *testing.T) {
	r := newRig(t, 64*mib)
	x, y := r.value(r.q, 1), r.alloc(r.q, 1)
	r.increment(r.q, x, x, errFirst)
	r.is(r.q.Wait(), errFirst)
	r.increment(r.q, y, x, nil)
	r.ok(r.q.Wait())
	r.increment(r.q, y, y, nil)
	r.spoiled(r.q, y, errFirst)
}

func TestWholeWriteClearsAtAnyTime(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.value(r.q, 1)
	r.increment(r.q, x, x, errFirst)
	r.ok(r.q.Write(x, 0, []byte{9}))
	r.holds(r.q, x, 9)
	r.is(r.q.Wait(), errFirst)
}

func TestReusedBlockStartsSound(t *testing.T) {
	r := newRig(t, 64*mib)
	good, x := r.value(r.q, 1), r.alloc(r.q, 1)
	r.increment(r.q, x, good, errFirst)
	x.Free()
	y := r.alloc(r.q, 1)
	r.increment(r.q, y, good, nil)
	r.holds(r.q, y, 2)
}

func TestRunFaultsLikeAKernel(t *testing.T) {
	r := newRig(t, 64*mib)
	in, out := r.value(r.q, 1), r.alloc(r.q, 3)
	uses := []Use{{Buffer: in}, {Buffer: out, Write: true}}
	r.ok(r.q.Run(uses, func(m [][]byte) error { m[1][0] = m[0][0] + byte(cap(m[1])); return nil }))
	r.holds(r.q, out, 4)

	r.ok(r.q.Run(uses, func([][]byte) error { return errFirst }))
	r.spoiled(r.q, out, errFirst)
	r.holds(r.q, in, 1)

	r.ok(r.q.Run(uses, func(m [][]byte) error { m[1][3] = 0; return nil }))
	r.says(r.q.Wait(), "panicked", "index out of range [3]")
}

func TestCountersCarryNoFault(t *testing.T) {
	r := newRig(t, 64*mib)
	counters, err := r.q.Counters()
	r.ok(err)
	r.equal("size", counters.Size(), 16<<10)
	r.equal("in use", r.d.Stats().InUse, 0)
	counters.Free()
	r.holds(r.q, counters, 0)

	r.increment(r.q, counters, counters, errFirst)
	r.holds(r.q, counters, 1)
	again, err := r.q.Counters()
	r.ok(err)
	r.equal("same buffer", again == counters, true)
	r.is(r.q.Wait(), errFirst)
}

func TestOutcomesStayBoundedWithNoWait(t *testing.T) {
	r := newRig(t, 64*mib)
	x := r.value(r.q, 0)
	r.increment(r.q, x, x, errFirst)
	k := r.kernel(fakeKernel(func([][]byte) error { return nil }), true)
	for range 10 * maxPending {
		r.ok(r.q.Launch(k, oneBlock, 0, []Arg{{Buffer: x}}))
		if unresolved := r.launches.Load() - r.reports.Load(); unresolved > maxPending {
			t.Fatalf("%d launches are unresolved", unresolved)
		}
	}
	r.spoiled(r.q, x, errFirst)
	r.equal("reports", r.reports.Load(), r.launches.Load())
}

func TestLostContextFailsEveryLaterCall(t *testing.T) {
	r := newRig(t, 64*mib)
	other := r.queue()
	x := r.value(r.q, 1)
	r.lost.Store(true)
	r.is(r.q.Wait(), errLost)
	r.lost.Store(false)

	_, err := r.q.Alloc(1)
	r.is(err, errLost)
	r.is(r.q.Zero(x, 0, 1), errLost)
	r.spoiled(other, x, errLost)
	r.is(r.q.Wait(), errLost)
	r.is(r.q.Close(), errLost)
	r.equal("failed streams kept", len(r.d.idleStreams), 0)
}
