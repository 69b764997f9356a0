package backendtest

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anywarp/anywarp/internal/backend"
)

// testCallsKeepOrder makes more calls than a process can have C callbacks.
func testCallsKeepOrder(f fixture) {
	const calls = 2500
	s := f.stream()
	var next, misplaced atomic.Int64
	for i := range int64(calls) {
		f.must(s.Call(func() {
			if next.Add(1)-1 != i {
				misplaced.Add(1)
			}
		}))
	}
	f.must(s.Wait())
	if next.Load() != calls || misplaced.Load() != 0 {
		f.Errorf("%d of %d calls ran, %d out of order", next.Load(), calls, misplaced.Load())
	}
}

func (f fixture) occurred(e backend.Event) bool {
	f.Helper()
	occurred, err := e.Occurred()
	f.must(err)
	return occurred
}

func testEvents(f fixture) {
	s := f.stream()
	before := f.record(s, false)
	f.must(before.Wait())
	resume := f.stall(s)
	after := f.record(s, false)
	if !f.occurred(before) || f.occurred(after) {
		f.Errorf("around stalled work, Occurred is %v and %v", f.occurred(before), f.occurred(after))
	}
	resume()
	f.must(after.Wait())
	if !f.occurred(after) {
		f.Error("an event has not occurred after Wait")
	}
}

func testTiming(f fixture) {
	const pause = 20 * time.Millisecond
	s, began := f.stream(), time.Now()
	start := f.record(s, true)
	f.must(start.Wait())
	f.must(s.Call(func() { time.Sleep(pause) }))
	end, untimed := f.record(s, true), f.record(s, false)
	f.must(s.Wait())

	elapsed, err := end.Since(start)
	f.must(err)
	if most := time.Since(began); elapsed < pause*9/10 || elapsed > most*11/10 {
		f.Errorf("measured %v, want between %v and %v", elapsed, pause, most)
	}
	if _, err := untimed.Since(start); err == nil {
		f.Error("an untimed event was measured")
	}
}

func testAwait(f fixture) {
	const size = 1 << 16
	data, copied := f.alloc(size), f.alloc(size)
	producer, consumer, bystander := f.stream(), f.stream(), f.stream()
	f.must(producer.Write(data, noise(size, 1)))
	f.must(producer.Write(copied, noise(size, 2)))
	f.must(producer.Wait())

	resume := f.stall(producer)
	f.must(producer.Zero(data))
	zeroed, err := producer.Record(false)
	f.must(err)
	f.must(consumer.Await(zeroed))
	// A backend that recycles events must not let this one release the consumer.
	f.must(zeroed.Close())
	f.record(bystander, false)
	f.must(consumer.Copy(copied, data))
	done := f.record(consumer, false)

	time.Sleep(10 * time.Millisecond)
	if f.occurred(done) {
		f.Error("a stream ran past an event that had not occurred")
	}
	resume()
	f.equal(f.read(consumer, copied), make([]byte, size))
}

func testConcurrentStreams(f fixture) {
	const size = 4096
	var users sync.WaitGroup
	for user := range byte(8) {
		span, s := f.alloc(size), f.stream()
		users.Go(func() {
			for round := range byte(16) {
				want, got := noise(size, 16*user+round), make([]byte, size)
				if err := errors.Join(s.Write(span, want), s.Read(got, span), s.Wait()); err != nil || !bytes.Equal(got, want) {
					f.Errorf("stream %d did not read what it wrote in round %d (error: %v)", user, round, err)
					return
				}
			}
		})
	}
	users.Wait()
}
