package wfsa

import "math"

// NoBeam keeps every score but -Inf.
const NoBeam = math.MaxFloat32

// finestBeam is the least that is worth telling from 0.
const finestBeam = 0x1p-10

// A Policy says how a search is pruned.
type Policy struct {
	Beam                 float32
	MinActive, MaxActive int32
}

// lastRows is how many rows before the end k2 begins to make sure that some path gets there.
const lastRows = 5

// adjust returns the beam for a row that has so many active states, and so many rows after it.
func (p Policy) adjust(beam float32, active int32, rowsLeft int) float32 {
	if p.Beam == NoBeam || rowsLeft == 0 {
		return NoBeam
	}
	least, ending := p.MinActive, rowsLeft < lastRows
	if ending && p.MaxActive < math.MaxInt32 {
		least = max(least, p.MaxActive/2)
	}
	// The conversions keep devices from fusing, so that all prune alike.
	switch {
	case active > p.MaxActive && ending:
		return beam
	case active > p.MaxActive:
		return 0.8 * min(beam, p.Beam)
	case active < least:
		return min(1.25*max(beam, p.Beam), NoBeam/2)
	case beam == p.Beam:
		return beam
	}
	return float32(0.8*beam) + float32(0.2*p.Beam)
}

// Narrow returns the next beam to try when one holds too much. It comes to 0 in a few dozen steps.
func Narrow(beam float32) float32 {
	const widest = 1024
	if beam < finestBeam {
		return 0
	}
	return 0.75 * min(beam, widest)
}
