package simt

// Float16 is an IEEE 754 binary16 number.
type Float16 struct{ bits uint16 }

// BFloat16 is the upper half of a float32.
type BFloat16 struct{ bits uint16 }
