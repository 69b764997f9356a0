package safefile

import (
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
)

type spelling struct {
	code string
	dtype.Type
}

// spellings is in the order in which the format's own library lays tensors out.
// The widest come first, so that each is aligned.
var spellings = []spelling{
	{"U64", dtype.Uint64},
	{"I64", dtype.Int64},
	{"F64", dtype.Float64},
	{"C64", dtype.Complex64},
	{"F32", dtype.Float32},
	{"U32", dtype.Uint32},
	{"I32", dtype.Int32},
	{"BF16", dtype.BFloat16},
	{"F16", dtype.Float16},
	{"U16", dtype.Uint16},
	{"I16", dtype.Int16},
	{"I8", dtype.Int8},
	{"U8", dtype.Uint8},
	{"BOOL", dtype.Bool},
}

// typeOf returns Invalid for a type that arrays lack.
func typeOf(code string) dtype.Type {
	if i := slices.IndexFunc(spellings, func(s spelling) bool { return s.code == code }); i >= 0 {
		return spellings[i].Type
	}
	return dtype.Invalid
}

// Code returns the format's name for a type that it has.
func Code(t dtype.Type) string { return spellings[Place(t)].code }

// Place returns where a type's tensors go among the others, or -1 if the format lacks it.
func Place(t dtype.Type) int {
	return slices.IndexFunc(spellings, func(s spelling) bool { return s.Type == t })
}

// TypeName returns NumPy's name for the type, or if arrays lack it, the file's.
func (e Entry) TypeName() string {
	if t := typeOf(e.Type); t != dtype.Invalid {
		return t.String()
	}
	return e.Type
}
