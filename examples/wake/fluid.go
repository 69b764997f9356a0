package main

import (
	"errors"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// A field has a value for each cell, and so the shape (height, width).
type field = array.Operand[float32]

// In a step, a particle moves by -1, 0 or 1 cells along each axis. Numbering those
// nine directions in row-major order makes direction 8 - i the opposite of i.
const directions = 9

// moves returns how far each direction goes along x and y, with shape (9, 1, 1).
func moves(q *device.Queue) (dx, dy array.Expr[int32]) {
	i := array.Arange[int32](q, 0, directions, 1).Slice(":, None, None")
	return i.ModScalar(3).SubScalar(1), i.FloorDivScalar(3).SubScalar(1)
}

// origins tells where the particles of each direction and cell were a step ago, as an
// index into all of them. They come from a neighbour, round the edge if need be, unless
// a solid turned them back.
func origins(solid *array.Array[bool]) array.Expr[int32] {
	q, height, width := solid.Queue(), int32(solid.Shape()[0]), int32(solid.Shape()[1])
	dx, dy := moves(q)
	x := array.Arange(q, 0, width, 1).Sub(dx).ModScalar(width)
	y := array.Arange(q, 0, height, 1).Slice(":, None").Sub(dy).ModScalar(height)
	places := array.Arange(q, 0, directions*height*width, 1).Reshape(directions, int(height), int(width))
	neighbours := places.Slice(":, :1, :1").Add(y.MulScalar(width)).Add(x)
	return array.Where(array.Or(solid, array.TakeAt(solid, y, x)), places.Flip(0), neighbours)
}

// A fluid is a lattice Boltzmann model, D2Q9 with one relaxation time. Its units are
// cells and steps, and its memory lasts until its queue is closed.
type fluid struct {
	density, ux, uy *array.Array[float32] // fields

	particles, arrivals *array.Array[float32] // a field for each direction
	origins             *array.Array[int32]   // likewise
	inflow              *array.Array[float32] // the particles of the first column
	dx, dy, weights     *array.Array[float32] // a value for each direction
	relaxation          float32               // the part of the way to equilibrium that a step goes
}

// newFluid starts a flow around some solid cells. The first column keeps its velocity
// for good, and since the grid wraps round, it is both the inlet and the outlet.
func newFluid(solid *array.Array[bool], ux, uy field, viscosity float32) (*fluid, error) {
	f := &fluid{relaxation: 1 / (3*viscosity + 0.5)}
	dx, dy := moves(solid.Queue())
	weight := func(d array.Expr[int32]) array.Expr[float32] {
		return array.Where(d.EqualScalar(0), array.Scalar[float32](2.0/3), array.Scalar[float32](1.0/6))
	}
	rest := array.Scalar[float32](0)
	err := array.Assign(
		origins(solid).ToNew(&f.origins),
		array.Cast[float32](dx).ToNew(&f.dx),
		array.Cast[float32](dy).ToNew(&f.dy),
		weight(dx).Mul(weight(dy)).ToNew(&f.weights),
		array.Scalar[float32](1).Broadcast(solid.Shape()...).On(solid.Queue()).ToNew(&f.density),
		array.Where(solid, rest, ux).ToNew(&f.ux),
		array.Where(solid, rest, uy).ToNew(&f.uy),
	)
	if err != nil {
		return nil, err
	}
	start := f.equilibrium()
	return f, array.Assign(start.ToNew(&f.particles), start.ToNew(&f.arrivals), start.Slice("..., 0").ToNew(&f.inflow))
}

// equilibrium is what collisions would in time make of the particles, at the present
// density and velocity.
func (f *fluid) equilibrium() array.Expr[float32] {
	along := f.dx.Mul(f.ux).Add(f.dy.Mul(f.uy)).MulScalar(3)
	energy := array.Square(f.ux).Add(array.Square(f.uy)).MulScalar(1.5)
	return f.weights.Mul(f.density).Mul(along.Add(array.Square(along).MulScalar(0.5)).Sub(energy).AddScalar(1))
}

// step moves the particles, and lets them collide.
func (f *fluid) step() error {
	mass := f.arrivals.Sum(0)
	velocity := func(d *array.Array[float32]) array.Expr[float32] { return f.arrivals.Mul(d).Sum(0).Div(mass) }
	return errors.Join(
		array.Take(f.particles.Reshape(-1), f.origins, 0).Into(f.arrivals),
		array.Assign(mass.To(f.density), velocity(f.dx).To(f.ux), velocity(f.dy).To(f.uy)),
		f.equilibrium().Sub(f.arrivals).MulScalar(f.relaxation).Add(f.arrivals).Into(f.particles),
		f.inflow.Into(f.particles.Slice("..., 0")),
	)
}

// advance takes one step or more.
func (f *fluid) advance(steps int) error {
	loop, err := f.particles.Queue().Capture(f.step)
	if err != nil {
		return err
	}
	defer loop.Free()
	return loop.Replay(steps - 1)
}

// vorticity is the curl of the velocity, in all but the outermost cells.
func (f *fluid) vorticity() array.Expr[float32] {
	acrossX := f.uy.Slice("1:-1, 2:").Sub(f.uy.Slice("1:-1, :-2"))
	acrossY := f.ux.Slice("2:, 1:-1").Sub(f.ux.Slice(":-2, 1:-1"))
	return acrossX.Sub(acrossY).MulScalar(0.5)
}
