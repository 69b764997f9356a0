package device

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/simt"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, filter string) *Queue {
	t.Helper()
	q, err := Open(filter)
	check(t, err)
	t.Cleanup(func() { check(t, q.Close()) })
	return q
}

func errorOf[T any](_ T, err error) error { return err }

// Data goes from pinned memory to each device there is, on to the host, and back.
func TestEveryDevice(t *testing.T) {
	infos, err := List()
	check(t, err)
	for _, info := range infos {
		t.Run(info.Filter, func(t *testing.T) {
			q, host := open(t, strings.ToUpper(info.Filter)), open(t, "host")
			if q.Device() != info {
				t.Errorf("opened %+v, want %+v", q.Device(), info)
			}
			in, inErr := NewPinned[float32](q, 3)
			out, outErr := NewPinned[float32](host, 3)
			there, thereErr := q.engine().Alloc(12)
			here, hereErr := host.engine().Alloc(12)
			start, err := q.Record()
			check(t, inErr, outErr, thereErr, hereErr, err)
			defer in.Free()
			defer out.Free()

			want := []float32{1, 2, 3}
			copy(in.Elements(), want)
			check(t, q.engine().Upload(there, 0, (*engine.Pinned)(in)))
			end, err := q.Record()
			check(t, err, host.After(start, end),
				host.engine().Copy(here, 0, there, 0, 12),
				host.engine().Download((*engine.Pinned)(out), here, 0),
				host.Wait())
			if got := out.Elements(); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if elapsed, err := end.Since(start); elapsed < 0 || err != nil {
				t.Errorf("Since = %v, %v", elapsed, err)
			}
		})
	}
}

func TestQueuesShareThePool(t *testing.T) {
	a, b := open(t, "host"), open(t, "cpu")
	b.ResetPeak()
	buffer, err := a.engine().Alloc(1000)
	check(t, err)
	buffer.Free()
	if m := b.Memory(); m.InUse != 0 || m.Peak != 1024 || m.Reserved < m.Peak {
		t.Errorf("got %+v, want none in use and a peak of 1024", m)
	}
}

func TestSentinels(t *testing.T) {
	q := open(t, "host")
	child, err := q.Child()
	check(t, err)
	buffer, err := child.engine().Alloc(1)
	check(t, err, child.Close())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, err := range map[error]error{
		ErrNoDevice:      errorOf(Open("host:99")),
		ErrOutOfMemory:   errorOf(q.engine().Alloc(math.MaxInt)),
		ErrFreed:         buffer.Err(),
		ErrClosed:        child.After(),
		context.Canceled: q.WithContext(cancelled).Wait(),
	} {
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestNilAndZeroValues(t *testing.T) {
	var errs []error
	for _, q := range []*Queue{nil, {}} {
		errs = append(errs, q.Wait(), q.Close(), q.After(), errorOf(q.Child()), errorOf(q.Record()), errorOf(NewPinned[int8](q, 1)))
		if q.ResetPeak(); q.Device() != (Info{}) || q.Memory() != (MemoryStats{}) {
			t.Errorf("got %v and %v, want zeros", q.Device(), q.Memory())
		}
	}
	for _, e := range []*Event{nil, {}} {
		errs = append(errs, e.Wait(), errorOf(e.Done()), errorOf(e.Since(e)), open(t, "host").After(e))
	}
	for i, err := range errs {
		if err == nil || !strings.Contains(err.Error(), "nil or zero") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	for _, p := range []*Pinned[int8]{nil, {}} {
		if p.Free(); p.Elements() != nil {
			t.Errorf("got elements %v", p.Elements())
		}
	}
}

func TestNewPinned(t *testing.T) {
	q := open(t, "host")
	for _, n := range []int{0, 5} {
		if p, err := NewPinned[simt.Float16](q, n); err != nil || len(p.Elements()) != n {
			t.Errorf("got %d elements and error %v, want %d", len(p.Elements()), err, n)
		}
	}
	for want, err := range map[string]error{
		"type string":            errorOf(NewPinned[string](q, 1)),
		"-1 elements":            errorOf(NewPinned[int32](q, -1)),
		"length is out of range": errorOf(NewPinned[int64](q, math.MaxInt/2)),
		"out of memory":          errorOf(NewPinned[int8](q, math.MaxInt/2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one that says %q", err, want)
		}
	}
}
