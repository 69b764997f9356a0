package raw

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/lazy"
)

// A Param is all that is known of a parameter.
type Param struct {
	gpubin.Param
	Spelling string // in C++, or ""
	// Element is the number that it is, holds or points to, if we know. A vector has several Lanes of it.
	Element dtype.Type
	Lanes   int
	Const   bool // what it points to is
}

// A plain char is left out: it is signed on some hosts, and a pointer to it may point to anything.
var numbers = map[string]dtype.Type{
	"bool": dtype.Bool, "float": dtype.Float32, "double": dtype.Float64,
	"signed char": dtype.Int8, "short": dtype.Int16, "int": dtype.Int32, "long": long(dtype.Int32, dtype.Int64), "long long": dtype.Int64,
	"unsigned char": dtype.Uint8, "unsigned short": dtype.Uint16, "unsigned int": dtype.Uint32,
	"unsigned long": long(dtype.Uint32, dtype.Uint64), "unsigned long long": dtype.Uint64,
	"__half": dtype.Float16, "_Float16": dtype.Float16,
	"__nv_bfloat16": dtype.BFloat16, "__hip_bfloat16": dtype.BFloat16, "hip_bfloat16": dtype.BFloat16,
}

func long(windows, elsewhere dtype.Type) dtype.Type {
	if runtime.GOOS == "windows" {
		return windows
	}
	return elsewhere
}

var (
	qualifiers = lazy.Regexp(`( const| volatile| restrict)*$`)
	hipVector  = lazy.Regexp(`^HIP_vector_type<([a-z ]+), ([1-4])u?>$`)
	cudaVector = lazy.Regexp(`^(u?)(char|short|int|long|longlong|float|double|__half|__nv_bfloat16|__hip_bfloat16)([1-4])(?:_\d+a)?$`)
)

// setType takes a type as a demangler spells it: "float const*".
func (p *Param) setType(spelling string) {
	p.Spelling = spelling
	name := qualifiers().ReplaceAllString(spelling, "")
	if referent, ok := strings.CutSuffix(name, "&"); ok { // a reference is passed as an address
		name = referent + "*"
	}
	name, isPointer := strings.CutSuffix(name, "*")
	p.Const = isPointer && strings.Contains(qualifiers().FindString(name), "const")
	p.Element, p.Lanes = element(qualifiers().ReplaceAllString(name, ""))
	switch {
	case isPointer, strings.Contains(name, "(*)") && !strings.HasSuffix(name, ">"):
		p.Class = gpubin.Pointer
	case p.Lanes > 1:
		p.Class = gpubin.Aggregate
	case p.Element.IsInteger(), name == "char":
		p.Class = gpubin.Integer
	case p.Element.IsFloat():
		p.Class = gpubin.Float
	case !strings.ContainsAny(name, "<({"): // or it may be a template's name for any type
		p.Class = gpubin.NotPointer
	case p.Class == gpubin.Pointer: // as a code object also calls a struct that holds only one
		p.Class = 0
	}
}

func element(name string) (_ dtype.Type, lanes int) {
	count := "1"
	if match := hipVector().FindStringSubmatch(name); match != nil {
		name, count = match[1], match[2]
	} else if match := cudaVector().FindStringSubmatch(name); match != nil {
		name, count = strings.Replace(match[2], "longlong", "long long", 1), match[3]
		if match[1] != "" {
			name = "unsigned " + name
		}
	}
	if name == "char" && count != "1" {
		name = "signed char"
	}
	lanes, _ = strconv.Atoi(count)
	return numbers[name], lanes
}

// Alignment returns what the address in a pointer must be a multiple of, beyond its element's size.
func (p Param) Alignment() int {
	if p.Element == dtype.Invalid || p.Lanes == 3 {
		return 1
	}
	return min(p.Lanes*p.Element.Size(), 16)
}

// String follows "the parameter is".
func (p Param) String() string {
	switch {
	case p.Spelling != "" && p.Element == dtype.Invalid && p.Class != gpubin.Pointer:
		return fmt.Sprintf("%s, of %d bytes", p.Spelling, p.Size)
	case p.Spelling != "":
		return p.Spelling
	case p.Class == gpubin.Pointer:
		return "a pointer"
	}
	what := map[gpubin.Class]string{
		0: "of unknown type, and", gpubin.NotPointer: "a value", gpubin.Integer: "an integer",
		gpubin.IntegerOrPointer: "an integer or a pointer", gpubin.Float: "a float", gpubin.Aggregate: "a struct",
	}
	return fmt.Sprintf("%s of %d bytes", what[p.Class], p.Size)
}
