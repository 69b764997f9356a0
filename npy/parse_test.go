package npy

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
)

var spelled = map[string]header{
	"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }  \n":       {element: dtype.Float32, shape: []int{2, 3}},
	`{"shape":(2,3,),"fortran_order":True,"descr":">i8"}`:                   {element: dtype.Int64, bigEndian: true, fortran: true, shape: []int{2, 3}},
	"{u'descr': u'=u2', u'fortran_order': False, u'shape': (10L, 3L)}":      {element: dtype.Uint16, shape: []int{10, 3}},
	" {\t'descr' : '|u1' ,\r\n'fortran_order' : False, 'shape' : ( ) }\x00": {element: dtype.Uint8},
	"{'descr': '>i1', 'fortran_order': False, 'shape': (7)}":                {element: dtype.Int8, shape: []int{7}},
	"{'descr': '?', 'fortran_order': False, 'shape': (0,)}":                 {element: dtype.Bool, shape: []int{0}},
	"{'descr': '<d', 'fortran_order': False, 'shape': ()}":                  {element: dtype.Float64},
	"{'descr': 'float16', 'fortran_order': False, 'shape': ()}":             {element: dtype.Float16},
}

var malformed = map[string]string{
	"":                              `expected "{"`,
	"{'descr': '<f4', 'shape': ()}": `lacks the key "fortran_order"`,
	"{'shape': (), 'shape': ()}":    "repeated key",
	"{'strides': ()}":               `"strides"`,
	"{'shape': (-1,)}":              "a length of 0 or more",
	"{'shape': (1.5,)}":             `expected ")"`,
	"{'shape': (1 2)}":              `expected ")"`,
	"{'fortran_order': 'False'}":    "True or False",
	"{'descr': '<f4":                "a string",
	"{'descr': ''}":                 "unknown type",
	"{'descr': '<f3'}":              `"<f3"`,
	"{} {}":                         "only padding",

	"{'shape': (" + strings.Repeat("1,", 65) + ")}": "more than 64 axes",
}

func TestSpellings(t *testing.T) {
	for text, want := range spelled {
		if got, err := parseHeader(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestMalformedHeaders(t *testing.T) {
	for text, cause := range malformed {
		_, err := parseHeader(text)
		wantError(t, err, cause)
	}
}

// FuzzHeader checks that whatever is accepted has a size, and survives being written.
func FuzzHeader(f *testing.F) {
	f.Add(fixture("version3.npy"))
	for text := range spelled {
		f.Add(file(text, ""))
	}
	for text := range malformed {
		f.Add(file(text, ""))
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		h, err := readHeader(bytes.NewReader(contents))
		if err != nil {
			return
		}
		if size, ok := h.dataBytes(); !ok || size < 0 {
			t.Fatalf("accepted %v, of %d bytes", h, size)
		}
		encoded := h.encode()
		if again, err := readHeader(bytes.NewReader(encoded)); err != nil || !reflect.DeepEqual(again, h) || len(encoded)%alignment != 0 {
			t.Fatalf("%#v became %q, and then %#v, %v", h, encoded, again, err)
		}
	})
}
