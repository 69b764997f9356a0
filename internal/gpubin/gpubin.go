// Package gpubin reads what vendors' compilers make.
//
// [Read] says what GPU code a file holds. It reads headers, and decompresses only what a header
// leaves unsaid, so that its time and memory depend little on the size of the file.
// [Loadable] gets the code itself out of a file that a driver is to load.
package gpubin

import (
	"debug/elf"

	"github.com/anywarp/anywarp/internal/target"
)

// A File is what [Read] found.
type File struct {
	Format Format // "" for a file that is none of our business
	Units  []Unit
	Link   *Link // of an ELF file for a CPU
	// Members are the files that a thin archive names and does not hold.
	// Those that are not absolute are relative to the archive's folder.
	Members []string
	Kpack   *KpackReference
	// Set names the library, such as "Tensile", that keeps a file for each architecture and opens
	// only the device's. A folder's files of one set are alternatives: none has to fit by itself.
	Set string
}

// A Format is a way to lay out a file, or a unit within one.
type Format string

// The formats that hold a CPU's code too.
const (
	ELF     Format = "ELF"
	Archive Format = "static library"
	PE      Format = "PE"
	COFF    Format = "COFF object"
)

// The formats of units.
const (
	Fatbin        Format = "fatbin"
	Bundle        Format = "offload bundle"
	OffloadBinary Format = "offload binary"
	SYCL          Format = "SYCL sections"
	Kpack         Format = "kpack"
	Bare          Format = "bare image"
	SideFile      Format = "side file" // known by its name
)

// A Unit is the same kernels built for several targets, usually from one source file.
// A runtime picks one image of each unit that a program uses, and fails if none fits.
//
// SYCL's sections do not say which source an image came from, so all those of a file are one unit.
type Unit struct {
	Format  Format
	Member  string // of the static library that holds it; in a kpack, "lib/librocrand.so.1#0"
	Section string
	Offset  int64 // in the file
	// Relocatable code is input to a device link, and no runtime loads it as it is.
	Relocatable bool
	// Embedded code lies among a program's data, where the compiler did not put it and the runtime
	// does not look, or in a side file that its library can do without. The program loads it if it
	// chooses, often after asking what the device is.
	Embedded bool
	// NoKernels marks a fatbin that nvcc made from host code alone, or for a device link with
	// nothing to link. It is often for nvcc's default target, and nothing is ever launched from it.
	NoKernels bool
	OpenMP    bool    // as an offload binary tells
	Images    []Image // never empty
}

// A Kind is what an image is written in.
type Kind string

// The kinds of image.
const (
	Cubin      Kind = "cubin"
	PTX        Kind = "PTX"
	LTOIR      Kind = "LTO IR" // NVIDIA's; only a linker takes it
	CodeObject Kind = "code object"
	SPIRV      Kind = "SPIR-V"
	Shader     Kind = "SPIR-V shader" // for Vulkan or OpenGL, which every vendor has
	Bitcode    Kind = "LLVM bitcode"
	IntelGPU   Kind = "Intel GPU binary"
	CPU        Kind = "CPU binary" // SYCL's and OpenMP's, for the host as a device
	Index      Kind = "index"      // not code, but a library's table of its kernels for one architecture
	Unknown    Kind = "unknown"
)

// An Image is code for one target. What its file does not tell is zero.
type Image struct {
	Kind Kind
	// Target may be unknown to package target: "sm_52", "gfx11-generic", Intel's "pvc".
	// It is zero for SPIR-V, but "amdgcnspirv" for the dialect that only ROCm takes.
	Target target.ID
	Suffix string // NVIDIA's "a" or "f", which Target leaves out
	Triple string // as the container spells it: "amdgcn-amd-amdhsa", "spir64_gen"
	// Version is that of PTX's instruction set, of SPIR-V, or, in Major, of an AMD code object.
	Version        Version
	GenericVersion int    // of a generic AMD target
	WarpSizes      []int  // those of an AMD code object's kernels, in rising order
	Compression    string // "lz4", "zstd" or "zlib"
	Size           int64  // once decompressed
}

// A Version is a major and a minor number.
type Version struct{ Major, Minor int }

// Link is what the dynamic loader reads in an ELF file.
type Link struct {
	Class       elf.Class
	Data        elf.Data
	Machine     elf.Machine
	Type        elf.Type
	Interpreter string
	SOName      string
	Needed      []string
	// RPath and RunPath are as written, with their colons and $ORIGIN.
	RPath, RunPath string
	Flags1         elf.DynFlag1 // DF_1_NODEFLIB, DF_1_PIE
}

// A KpackReference says where a library from AMD's TheRock keeps the code that was taken out of it.
type KpackReference struct {
	Name string // the library's, in the archives
	// Paths are those of the archives, relative to the library's folder.
	// "@GFXARCH@" in one stands for the device's architecture.
	Paths []string
}
