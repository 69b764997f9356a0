package gemm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/anywarp/anywarp/internal/lazy"
)

// A Method is a way to multiply.
type Method uint8

// The methods. Those from Tiles on share the result out among blocks, in tiles.
const (
	Dots   Method = iota + 1 // a reduction for each element of the result
	Host                     // the CPU's packed micro-kernels
	Vendor                   // the library of the device's maker
	Tiles                    // each thread keeps a small tile in its registers
	Warps                    // a warp works the matrix units
	Async                    // groups of warps work them, fed by the copy engine
)

var methodNames = []string{"", "dots", "host", "vendor", "tiles", "warps", "async"}

func (m Method) String() string { return methodNames[m] }

// A Plan is a method and its settings.
type Plan struct {
	Method Method
	// Rows and Columns are those of a block's tile, and Parts is how many blocks
	// share its depth. A method without tiles has zeros.
	Rows, Columns, Parts int
}

// String returns the plan as users see and force it: "vendor", "tiles-128x128", or "tiles-64x64/8" in 8 parts.
func (p Plan) String() string {
	text := p.Method.String()
	if p.Method >= Tiles {
		text += fmt.Sprintf("-%dx%d", p.Rows, p.Columns)
	}
	if p.Parts > 1 {
		text += fmt.Sprintf("/%d", p.Parts)
	}
	return text
}

var planText = lazy.Regexp(`^([a-z]+)(?:-([1-9]\d{0,3})x([1-9]\d{0,3})(?:/([1-9]\d{0,3}))?)?$`)

// Parse reads what String writes. It does not say whether any device has such a plan.
func Parse(text string) (Plan, error) {
	if fields := planText().FindStringSubmatch(text); fields != nil {
		number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
		p := Plan{Method(max(slices.Index(methodNames, fields[1]), 0)), number(2), number(3), number(4)}
		if p.Rows > 0 {
			p.Parts = max(p.Parts, 1)
		}
		if p.Method != 0 && p.Method >= Tiles == (p.Rows > 0) {
			return p, nil
		}
	}
	return Plan{}, fmt.Errorf("%q is not a plan, such as dots, vendor, tiles-128x128 or warps-64x64/8", text)
}
