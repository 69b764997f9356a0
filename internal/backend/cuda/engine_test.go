package cuda

import (
	"errors"
	"testing"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/engine"
)

// These run the engine on the stand-in, for what no backend on the CPU has.

func queue(t *testing.T, d backend.Device) *engine.Queue {
	q, err := engine.NewDevice(d, "cuda").NewQueue()
	must(t, err)
	t.Cleanup(func() { must(t, q.Close()) })
	return q
}

func buffer(t *testing.T, q *engine.Queue, text string) *engine.Buffer {
	b, err := q.Alloc(len(text))
	must(t, errors.Join(err, q.Write(b, 0, []byte(text))))
	return b
}

func wantText(t *testing.T, q *engine.Queue, b *engine.Buffer, offset int, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if err := q.Read(got, b, offset); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLoopsWithAndWithoutGraphs(t *testing.T) {
	for _, flag := range []string{"-DGRAPHS", "-DNO_GRAPHS"} {
		q := queue(t, standIn(t, flag)[0])
		b, aside := buffer(t, q, "abcdefg"), buffer(t, q, "       ")
		rotate, err := q.Capture(func() error {
			return errors.Join(q.Copy(aside, 0, b, 0, 7), q.Copy(b, 0, aside, 1, 6), q.Copy(b, 6, aside, 0, 1))
		})
		must(t, errors.Join(err, rotate.Replay(7*50+2)))
		rotate.Free()
		wantText(t, q, b, 0, "defgabc")
	}
}

// The read follows host work that a lost context never calls.
func TestLostContextEndsEveryWait(t *testing.T) {
	d := standIn(t)[0]
	q, err := engine.NewDevice(d, "cuda").NewQueue()
	must(t, err)
	other, err := q.Child()
	must(t, err)
	in, out, apart := buffer(t, q, "in"), buffer(t, q, "out"), buffer(t, other, "apart")
	handle, err := q.Stream()
	must(t, err)

	gate, s := make(chan struct{}), d.(backend.StreamSharer).AdoptStream(handle)
	must(t, s.Call(func() { <-gate }))
	subject(d).Ruin(t, s, drivertest.IllegalAddress)
	must(t, q.Zero(in, 0, 2))
	var courier engine.Courier
	defer courier.Close()
	must(t, courier.Submit(q, engine.Exchange{
		Inputs: []engine.Range{{Buffer: in, Size: 2}},
		Output: engine.Range{Buffer: out, Size: 3},
		Work:   func([][]byte, []byte) error { t.Error("host work ran after the fault"); return nil },
	}))
	must(t, q.Copy(in, 0, out, 0, 2))
	close(gate)

	got := make([]byte, 2)
	readErr, waitErr := q.Read(got, in, 0), q.Wait()
	_, allocErr := q.Alloc(1)
	for i, err := range []error{readErr, waitErr, allocErr, other.Read(got, apart, 0), other.Wait(), q.Close()} {
		if wantError(t, err, "CUDA_ERROR_ILLEGAL_ADDRESS", "sim32"); !errors.Is(err, engine.ErrDeviceLost) {
			t.Errorf("call %d returned %v", i, err)
		}
	}
}

// slowly has another library write to an address, late, on its stream.
func slowly(t *testing.T, d backend.Device, s backend.Stream, address unsafe.Pointer, text string) {
	span, err := d.(backend.Sharer).Adopt(address, len(text))
	must(t, errors.Join(err, s.Call(func() { time.Sleep(20 * time.Millisecond) }), s.Write(span, []byte(text))))
}

func TestLoanOnAForeignStream(t *testing.T) {
	d := standIn(t)[0]
	q := queue(t, d)
	library, err := d.NewStream()
	must(t, err)
	foreign, err := q.OnStream(d.(backend.StreamSharer).Handle(library))
	must(t, err)

	b := buffer(t, q, "ours")
	address, release, err := foreign.Lend(b)
	must(t, err)
	slowly(t, d, library, address, "your")
	release()
	wantText(t, q, b, 0, "your")

	// Nor may the pool hand the memory on before the library is done with it.
	address, release, err = foreign.Lend(b)
	must(t, err)
	b.Free()
	slowly(t, d, library, address, "late")
	release()
	next := buffer(t, q, "next")
	must(t, errors.Join(foreign.Close(), library.Call(func() {}), library.Wait()))
	wantText(t, q, next, 0, "next")
}

func TestBorrowOnOurStream(t *testing.T) {
	devices := standIn(t)
	d, q := devices[0], queue(t, devices[0])
	handle, err := q.Stream()
	must(t, err)
	library := d.(backend.StreamSharer).AdoptStream(handle)
	memory, err := d.Alloc(1024)
	must(t, err)
	address, err := d.(backend.Sharer).Address(backend.Span{Memory: memory, Offset: 260, Size: 4})
	must(t, err)

	slowly(t, d, library, address, "made")
	b, offset, err := q.Borrow(engine.Borrowed{Address: address, Bytes: 4, Alignment: 4})
	must(t, err)
	other, err := q.Child()
	must(t, err)
	if wantText(t, other, b, offset, "made"); offset != 4 {
		t.Errorf("the memory is %d bytes into its buffer, which is then not aligned", offset)
	}

	done := make(chan struct{}, 1)
	must(t, errors.Join(q.Wait(), library.Call(func() { time.Sleep(20 * time.Millisecond); done <- struct{}{} }), q.Wait()))
	if len(done) == 0 {
		t.Error("Wait did not wait for the library's work")
	}

	_, _, err = q.Borrow(engine.Borrowed{Address: address, Bytes: 1024, Alignment: 4})
	wantError(t, err, "knows of no memory")
	_, _, err = q.Borrow(engine.Borrowed{Address: address, Bytes: 8, Alignment: 8})
	wantError(t, err, "not a multiple of 8")
	_, _, err = queue(t, devices[1]).Borrow(engine.Borrowed{Address: address, Bytes: 4, Alignment: 4})
	wantError(t, err, "is on GPU 0, and the queue on GPU 1")
}
