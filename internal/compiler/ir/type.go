package ir

// A Type is the type of a value. There are only scalars: the front end takes
// structs, arrays, slices and complex numbers apart.
type Type uint8

// The types.
const (
	Bool Type = iota
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	Ptr
)

func (t Type) String() string {
	return [...]string{"bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "ptr"}[t]
}

// Size returns the bytes that a value takes in memory.
func (t Type) Size() int { return int([...]uint8{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8}[t]) }

// Width returns the size in bits.
func (t Type) Width() int { return 8 * t.Size() }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return I8 <= t && t <= U64 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return I8 <= t && t <= I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Unsigned returns the unsigned integer type of t's size.
func (t Type) Unsigned() Type { return [...]Type{1: U8, 2: U16, 4: U32, 8: U64}[t.Size()] }

// Limits returns the least and the greatest value of an integer type.
func (t Type) Limits() (lowest int64, highest uint64) {
	if t.IsSigned() {
		return -1 << (t.Width() - 1), 1<<(t.Width()-1) - 1
	}
	return 0, 1<<t.Width() - 1
}

// Canonical returns the one 64-bit form of the t whose bytes are the low end of
// bits: sign-extended if t is signed, 0 or 1 for Bool, else zero-extended.
func (t Type) Canonical(bits uint64) uint64 {
	spare := uint(64-t.Width()) & 63
	switch {
	case t.IsSigned():
		return uint64(int64(bits<<spare) >> spare)
	case t == Bool:
		return min(bits&0xff, 1)
	}
	return bits << spare >> spare
}

// A Space is the kind of memory that a pointer points into.
type Space uint8

// The address spaces.
const (
	GlobalSpace Space = iota
	SharedSpace
	LocalSpace
	TableSpace
)

func (s Space) String() string { return [...]string{"global", "shared", "local", "table"}[s] }
