//go:build thorough

package differential

import (
	"reflect"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/simt"
)

// A row pairs a call with what NumPy makes of the same arguments.
type row struct {
	function any // nil for a method of the first argument
	// call is a name, and in Python the arguments, whose own names are in oracle/arguments.py.
	call string
	// numpy is an expression, or a statement that writes to dst. It may use oracle/differences.py and
	// spellings.py, and must be matched exactly unless it uses bounds.py.
	numpy string
}

// refused is the numpy of a call that is documented as an error.
const refused = "refused()"

func (r row) name() string { return strings.Split(r.call, "(")[0] }

func (r row) arguments() string { return r.call[len(r.name())+1 : len(r.call)-1] }

// An elementType is a T, the type I of its indexes, and the rows that apply to them.
type elementType struct {
	reflect.Type
	index       reflect.Type
	from, where reflect.Value
	rows        []row
}

// Each integer type serves for some other type's indexes.
var elementTypes = []elementType{
	newType[bool, int8](orderedRows[bool](), logicalRows[bool](), boolRows()),
	integerType[int8, int](), integerType[int16, uint16](), integerType[int32, int32](), integerType[int64, uint8](), integerType[int, int](),
	integerType[uint8, uint64](), integerType[uint16, uint](), integerType[uint32, int16](), integerType[uint64, int64](), integerType[uint, uint32](),
	floatType[simt.Float16, int32](), floatType[simt.BFloat16, int64](),
	floatType[float32, int64](histogramRows[float32](), edgeRows[float32]()), floatType[float64, int32](histogramRows[float64](), edgeRows[float64]()),
	complexType[complex64, float32, int32](), complexType[complex128, float64, int64](),
}

func integerType[T, I array.Integer]() elementType {
	return newType[T, I](orderedRows[T](), arithmeticRows[T](), scatterRows[T, I](), numberRows[T](), logicalRows[T](), integerRows[T](),
		bincountRows[T](), histogramRows[T]())
}

func floatType[T array.Float, I array.Integer](more ...[]row) elementType {
	return newType[T, I](orderedRows[T](), arithmeticRows[T](), scatterRows[T, I](), numberRows[T](), inexactRows[T](), floatRows[T](), slices.Concat(more...))
}

func complexType[T array.Complex, F float32 | float64, I array.Integer]() elementType {
	return newType[T, I](arithmeticRows[T](), scatterRows[T, I](), inexactRows[T](), complexRows[T, F]())
}

func newType[T array.Element, I array.Integer](rows ...[]row) elementType {
	return elementType{
		reflect.TypeFor[T](), reflect.TypeFor[I](), reflect.ValueOf(array.From[T]), reflect.ValueOf(array.Where[T]),
		slices.Concat(append(rows, elementRows[T](), shapeRows[T, I](), indexRows[T, I]())...),
	}
}

func numpyName(t reflect.Type) string {
	if t.Kind() == reflect.Int || t.Kind() == reflect.Uint {
		return t.Name() + "64"
	}
	return strings.ToLower(t.Name())
}

// A function is a row, for each type that has it.
type function struct {
	row
	types    []elementType
	instance map[reflect.Type]row
}

func functions() []*function {
	var all []*function
	byText := map[[2]string]*function{}
	for _, e := range elementTypes {
		for _, r := range e.rows {
			f := byText[[2]string{r.call, r.numpy}]
			if f == nil {
				f = &function{row: r, instance: map[reflect.Type]row{}}
				all, byText[[2]string{r.call, r.numpy}] = append(all, f), f
			}
			f.types, f.instance[e.Type] = append(f.types, e), r
		}
	}
	return all
}

// typesFor returns every type, with e and its index type first.
func typesFor(e elementType) []elementType {
	index := slices.IndexFunc(elementTypes, func(i elementType) bool { return i.Type == e.index })
	return append([]elementType{e, elementTypes[index]}, elementTypes...)
}
