package main

// A row is one piece of work, and the standard that we are held to on it.
type row struct {
	name string
	ours func(*workload) job

	bar     float64  // the least ratio to the fastest of against
	against []string // the peers that the bar was set against
	beside  []string // peers that are shown for information

	showPeak bool // report the memory taken above the inputs
}

// The peers. A name is a library, then perhaps a way of using it.
const (
	torch        = "torch"
	torchCompile = "torch.compile"
	cupy         = "cupy"
	cupyFuse     = "cupy.fuse"
	cub          = "cub"
	numpy        = "numpy"
	numpyInPlace = "numpy.inplace"
	numexpr      = "numexpr"
)

func list(peers ...string) []string { return peers }

var gpuRows = []row{
	{name: "add", ours: add, bar: 0.97, against: list(torch, cupy), beside: list(torchCompile)},
	{name: "gelu-chain", ours: geluChain, bar: 1, against: list(torch, torchCompile, cupy, cupyFuse), showPeak: true},
	{name: "sum", ours: sum, bar: 0.95, against: list(cub, torch), beside: list(torchCompile, cupy)},
	{name: "sqdist", ours: sqdist, bar: 1, against: list(torch, torchCompile, cupy, cupyFuse), showPeak: true},
	{name: "sum-axis0", ours: sumAxis0, bar: 0.97, against: list(torch), beside: list(torchCompile, cupy)},
	{name: "sum-axis1", ours: sumAxis1, bar: 0.97, against: list(torch), beside: list(torchCompile, cupy)},
	{name: "sum-rows-of-4", ours: sumRowsOf4, bar: 1, against: list(torch, cupy), beside: list(torchCompile)},
	{name: "argmax", ours: argmax, bar: 0.97, against: list(torch), beside: list(torchCompile, cupy)},
	{name: "transpose", ours: transpose, bar: 2.3, against: list(torch, cupy), beside: list(torchCompile)},
	{name: "small-op", ours: smallOp, bar: 1.3, against: list(torch, cupy)},
	{name: firstResultRow, ours: firstResult, bar: 5, against: list(cupyFuse)},
}

var hostRows = []row{
	{name: "host-add", ours: addInto, bar: 1, against: list(numpy), beside: list(numexpr)},
	{name: "host-gelu-chain", ours: geluChain, bar: 2, against: list(numpy, numexpr), beside: list(numpyInPlace)},
	{name: "host-sum", ours: sum, bar: 1.3, against: list(numpy)},
}

// A size says how much work the rows do. The peers are given the same one.
type size struct {
	side  int // of a square matrix; a vector has as many elements as the matrix
	small int // elements in an array whose cost is all overhead
	calls int // in a loop over such arrays
}

func (s size) elements() int { return s.side * s.side }

var (
	gpuSize  = size{side: 8192, small: 1024, calls: 5000}
	hostSize = size{side: 4096}
)
