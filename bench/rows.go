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
	torch             = "torch"
	torchCompile      = "torch.compile"
	torchCuDNN        = "torch.cudnn"
	cupy              = "cupy"
	cupyFuse          = "cupy.fuse"
	cub               = "cub"
	cubByKey          = "cub.by-key"
	cubSegmented      = "cub.segmented"
	cubSegmentedRadix = "cub.segmented-radix"
	numpy             = "numpy"
	numpyInPlace      = "numpy.inplace"
	numexpr           = "numexpr"
	gonum             = "gonum"
	ownHost           = "anywarp.host"
	ggml              = "ggml"
	ggmlRepacked      = "ggml.repacked"
	torchCPU          = "torch-cpu"
	torchCPUPacked    = "torch-cpu.packed"
)

// The rivals of a split layer of experts, which are our own.
const (
	rival      = "moe."
	slowerHalf = rival + "slower-half"
	cpuHalf    = rival + "cpu-half"
	gpuHalf    = rival + "gpu-half"
	allOnCPU   = rival + "all-on-cpu"
	allOnGPU   = rival + "all-on-gpu"
)

func list(peers ...string) []string { return peers }

var (
	cubSums  = list(cubByKey, cubSegmented)
	cubSorts = list(cubSegmented, cubSegmentedRadix)
	unsplit  = list(cpuHalf, gpuHalf, allOnCPU, allOnGPU)
)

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

	{name: "scan", ours: scan, bar: 0.95, against: list(cub, torch, cupy), showPeak: true},
	{name: "sort", ours: sortAll, bar: 0.9, against: list(cub, torch, cupy), showPeak: true},
	{name: "argsort", ours: argsort, bar: 1.2, against: list(torch, cupy), beside: list(cub), showPeak: true},
	{name: "sort-rows-of-64", ours: sortRowsOf64, bar: 1.3, against: list(cubSegmented, cubSegmentedRadix, torch, cupy)},
	{name: "mask", ours: mask, bar: 2, against: list(torch, cupy), beside: list(cub)},
	{name: "segsum-4", ours: mean4.sum, bar: 1.4, against: cubSums},
	{name: "segsum-32", ours: mean32.sum, bar: 1.4, against: cubSums},
	{name: "segsum-1000", ours: mean1000.sum, bar: 1, against: cubSums},
	{name: "segsum-100000", ours: mean100000.sum, bar: 1, against: cubSums},
	{name: "segsum-skew", ours: skew.sum, bar: 1.4, against: cubSums},
	{name: "segscan-4", ours: mean4.scan, bar: 1.1, against: list(cubByKey)},
	{name: "segscan-32", ours: mean32.scan, bar: 1.1, against: list(cubByKey)},
	{name: "segscan-1000", ours: mean1000.scan, bar: 1.1, against: list(cubByKey)},
	{name: "segscan-100000", ours: mean100000.scan, bar: 1.1, against: list(cubByKey)},
	{name: "segscan-skew", ours: skew.scan, bar: 1.1, against: list(cubByKey)},
	{name: "segsort-4", ours: mean4.sort, bar: 1, against: cubSorts},
	{name: "segsort-32", ours: mean32.sort, bar: 1, against: cubSorts},
	{name: "segsort-1000", ours: mean1000.sort, bar: 2, against: cubSorts},
	{name: "segsort-100000", ours: mean100000.sort, bar: 1, against: cubSorts, showPeak: true},
	{name: "segsort-skew", ours: skew.sort, bar: 4, against: cubSorts, showPeak: true},
	{name: "topk", ours: topK, bar: 2, against: list(torch)},
	{name: "bincount", ours: bincount, bar: 0.95, against: list(cub, torch, cupy)},
	{name: "normal", ours: normal, bar: 1, against: list(torch, cupy)},

	{name: "softmax", ours: softmax, bar: 1.1, against: list(torch, cupy), beside: list(torchCompile), showPeak: true},
	{name: "var", ours: variance, bar: 1.1, against: list(torch), beside: list(torchCompile, cupy)},
	{name: "stencil-512", ours: stencil512, bar: 1, against: list(torchCompile, cupy)},
	{name: "stencil-4096", ours: stencil4096, bar: 1, against: list(torchCompile, cupy)},

	{name: "gemv", ours: gemv, bar: 1, against: list(torch, cupy)},
	{name: "gemm-f32", ours: gemmFloat32, bar: 0.85, against: list(torch)},
	{name: "gemm-bf16", ours: gemmBFloat16, bar: 0.8, against: list(torch)},
	{name: "gemm-bias-gelu", ours: gemmBiasGELU, bar: 0.8, against: list(torch)},
	{name: "search-1", ours: search1, bar: 1.1, against: list(torch)},
	{name: "search-64", ours: search64, bar: 1.2, against: list(torch)},
	// This loads the vendor's library, which the rows above must do without.
	{name: "gemm-vendor", ours: gemmVendor, bar: 0.97, against: list(torch)},

	{name: "spmv", ours: spmv, bar: 1.3, against: list(cupy, torch), showPeak: true},
	{name: "cg", ours: conjugateGradients, bar: 2, against: list(cupy)},

	{name: "ctc", ours: ctc, bar: 1.5, against: list(torch, torchCuDNN), showPeak: true},
	{name: "decode-noisy", ours: decodeNoisy, bar: 10, against: list(ownHost), showPeak: true},
	{name: "decode-clean", ours: decodeClean, bar: 10, against: list(ownHost), showPeak: true},

	// A split layer may take 1.15 times as long as its slower half.
	{name: "moe-split-decode", ours: moeSplitDecode, bar: 0.87, against: list(slowerHalf), beside: unsplit},
	{name: "moe-split-prefill", ours: moeSplitPrefill, bar: 0.87, against: list(slowerHalf), beside: unsplit},
}

var hostRows = []row{
	{name: "host-add", ours: addInto, bar: 1, against: list(numpy), beside: list(numexpr)},
	{name: "host-gelu-chain", ours: geluChain, bar: 2, against: list(numpy, numexpr), beside: list(numpyInPlace)},
	{name: "host-sum", ours: sum, bar: 1.3, against: list(numpy)},
	{name: "host-scan", ours: scan, bar: 3, against: list(numpy)},
	{name: "host-sort", ours: sortAll, bar: 1, against: list(numpy)},
	{name: "host-gemm", ours: hostGemm, bar: 0.85, against: list(numpy), beside: list(gonum)},

	{name: "moe-decode", ours: moeDecode, bar: 1, against: list(ggml, ggmlRepacked)},
	{name: "moe-prefill", ours: moePrefill, bar: 1.3, against: list(ggml, ggmlRepacked)},
	{name: "moe-prefill-bf16", ours: moePrefillBFloat16, bar: 1.5, against: list(torchCPU, torchCPUPacked), beside: list(ggml)},
}

// A size says how much work the rows do. The peers are given the same one.
type size struct {
	side  int // of a square matrix; a vector has as many elements as the matrix
	small int // elements in an array whose cost is all overhead
	calls int // in a loop over such arrays
	steps int // of a simulation; an even number

	corpus, features int // embeddings to search, and the elements of each

	speech  speech
	mixture mixture
}

func (s size) elements() int { return s.side * s.side }

var (
	fullMixture = mixture{hidden: 2048, intermediate: 768, experts: 128, used: 8, layers: 4, tokens: 512}

	gpuSize = size{
		side: 8192, small: 1024, calls: 5000, steps: 10000, corpus: 10_000_000, features: 768,
		speech:  speech{items: 64, frames: 1000, classes: 500, tokens: 200, arcs: 1_000_000},
		mixture: fullMixture,
	}
	hostSize = size{side: 4096, mixture: fullMixture}
)
