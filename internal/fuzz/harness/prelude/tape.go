package prelude

import "math"

// How much of each array belongs to one item of work, which is usually a thread.
const (
	Slots  = 128 // of the tape
	Window = 16  // of every other array, but for the totals
)

// Totals is the length of the array that all threads update with atomics.
const Totals = 6

// A Tape records what a thread computes. Only calls change it, and Go defines
// the order of calls, so an expression may hold any number of them.
type Tape struct {
	slots       *[Slots]uint64
	notes, luck uint64
}

// NewTape returns an item's part of a launch's tape.
func NewTape(tape []uint64, item int, salt uint64) *Tape {
	return &Tape{slots: (*[Slots]uint64)(tape[item*Slots:]), luck: Mix(Mix(salt, 1), uint64(item))}
}

// Mix adds a value to a hash. Changing either one alone changes the result.
func Mix(hash, v uint64) uint64 {
	hash = (hash+v)*0x9e3779b97f4a7c15 + 1
	return hash ^ hash>>29
}

// See records a value in memory, where its slot tells which line was wrong.
func (r *Tape) See(slot int, v uint64) { r.slots[slot] = Mix(r.slots[slot], v) }

// Note records a value in a register, and so leaves the optimiser free.
func (r *Tape) Note(v uint64) { r.notes = Mix(r.notes, v) }

// Notes returns all that has been noted, for See.
func (r *Tape) Notes() uint64 { return r.notes }

// Tick returns v, and notes when it was called.
func Tick[T any](r *Tape, mark uint64, v T) T {
	r.Note(mark)
	return v
}

// Coin is 1 in half of the threads, and else 0. Each n picks other threads.
func (r *Tape) Coin(n uint) int { return int(r.luck >> n & 1) }

// Slip is like Coin, for one thread in sixteen.
func (r *Tape) Slip(n uint) int { return int(r.luck>>n&15+1) >> 4 }

// Bit returns 1 for true.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Bits32 is Bits64 for a float32.
func Bits32(x float32) uint64 {
	if x != x {
		return math.MaxUint64
	}
	return uint64(math.Float32bits(x))
}

// Bits64 returns the bits of a float, and the same ones for every NaN.
func Bits64(x float64) uint64 {
	if x != x {
		return math.MaxUint64
	}
	return math.Float64bits(x)
}
