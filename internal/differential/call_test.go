//go:build thorough

package differential

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

// A caller makes calls by reflection, so that nothing here is compiled for each element type.
type caller struct {
	t        *testing.T
	q        *device.Queue
	types    []elementType            // the case's T and I first, which tells int from int64
	operands map[string]reflect.Value // by their JSON: calls made together share them
	written  reflect.Value            // the memory behind dst
}

// An operand is memory, and how to make the argument from it.
type operand struct {
	block
	Steps    [][]json.RawMessage // each the name of a method, and its arguments
	Writable bool                // whether this is dst
	Choice   *block              // if set, the argument is Where(Choice, memory[0], memory[1])
}

// call returns what f returns. If that is no more than an error, it adds the memory that f wrote to.
func (c *caller) call(r row, arguments []json.RawMessage) []reflect.Value {
	f, name := reflect.ValueOf(r.function), r.name()
	if r.function == nil {
		f, arguments = c.operand(arguments[0]).MethodByName(name), arguments[1:]
	}
	results := c.apply(f, arguments)
	if len(results) == 1 && results[0].Type() == reflect.TypeFor[error]() {
		results = append(results, c.written)
	}
	return results
}

func (c *caller) apply(f reflect.Value, arguments []json.RawMessage) []reflect.Value {
	in, signature := make([]reflect.Value, len(arguments)), f.Type()
	for i, argument := range arguments {
		last := signature.NumIn() - 1
		parameter := signature.In(min(i, last))
		if signature.IsVariadic() && i >= last {
			parameter = parameter.Elem()
		}
		in[i] = c.argument(argument, parameter)
	}
	return f.Call(in)
}

func (c *caller) argument(text json.RawMessage, parameter reflect.Type) reflect.Value {
	v := reflect.New(parameter).Elem()
	switch {
	case parameter == reflect.TypeFor[*device.Queue]():
		return reflect.ValueOf(c.q)
	case text[0] == '{' && parameter.Implements(reflect.TypeFor[array.Any]()):
		return c.operand(text)
	case text[0] == '{' && parameter.Kind() == reflect.Slice:
		return sliceOf(parameter, decode[block](c.t, text).Data)
	case text[0] == '{':
		return sliceOf(reflect.SliceOf(parameter), decode[block](c.t, text).Data).Index(0)
	case text[0] == '[' && parameter.Kind() == reflect.Slice:
		for _, item := range decode[[]json.RawMessage](c.t, text) {
			v = reflect.Append(v, c.argument(item, parameter.Elem()))
		}
	default:
		if err := json.Unmarshal(text, v.Addr().Interface()); err != nil {
			c.t.Fatal(err)
		}
	}
	return v
}

func (c *caller) operand(text json.RawMessage) reflect.Value {
	if v, ok := c.operands[string(text)]; ok {
		return v
	}
	o := decode[operand](c.t, text)
	v := c.upload(o.block)
	if o.Writable {
		c.written = v
	}
	for _, step := range o.Steps {
		v = c.apply(v.MethodByName(decode[string](c.t, step[0])), step[1:])[0]
	}
	if o.Choice != nil {
		slice := v.MethodByName("Slice")
		v = invoke(c.typeNamed(o.Element).where, c.upload(*o.Choice), invoke(slice, "0")[0], invoke(slice, "1")[0])[0]
	}
	if err := v.Interface().(array.Any).Err(); err != nil {
		c.t.Fatalf("laying out an argument: %v", err)
	}
	c.operands[string(text)] = v
	return v
}

func (c *caller) upload(b block) reflect.Value {
	from := c.typeNamed(b.Element).from
	flat := invoke(from, c.q, sliceOf(from.Type().In(1), b.Data))[0]
	return flat.MethodByName("Reshape").CallSlice([]reflect.Value{reflect.ValueOf(b.Shape)})[0]
}

func (c *caller) typeNamed(name string) elementType {
	return c.types[slices.IndexFunc(c.types, func(e elementType) bool { return numpyName(e.Type) == name })]
}

// collect reads results, up to the first error.
func collect(results []reflect.Value) (o outcome) {
	for _, v := range results {
		if err, ok := v.Interface().(error); ok {
			return outcome{Error: err.Error()}
		}
	}
	for _, v := range results {
		switch x := v.Interface().(type) {
		case nil:
		case array.Any:
			read := invoke(v.MethodByName("ToSlice"))
			if !read[1].IsNil() {
				return collect(read)
			}
			o.Results = append(o.Results, blockOf(read[0], x.Shape()...))
		default:
			switch {
			case v.Kind() != reflect.Slice:
				o.Results = append(o.Results, blockOf(reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v)))
			case !v.Type().Elem().Implements(reflect.TypeFor[array.Any]()):
				o.Results = append(o.Results, blockOf(v, v.Len()))
			default:
				var items []reflect.Value
				for _, item := range v.Seq2() {
					items = append(items, item)
				}
				return collect(items)
			}
		}
	}
	return o
}

func invoke(f reflect.Value, arguments ...any) []reflect.Value {
	in := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		v, ok := argument.(reflect.Value)
		if !ok {
			v = reflect.ValueOf(argument)
		}
		in[i] = v
	}
	return f.Call(in)
}

func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

func blockOf(slice reflect.Value, shape ...int) block {
	return block{numpyName(slice.Type().Elem()), shape, bytesOf(slice)}
}

func sliceOf(t reflect.Type, data []byte) reflect.Value {
	n := len(data) / int(t.Elem().Size())
	slice := reflect.MakeSlice(t, n, n)
	copy(bytesOf(slice), data)
	return slice
}

func decode[V any](t *testing.T, text json.RawMessage) (v V) {
	t.Helper()
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatal(err)
	}
	return v
}
