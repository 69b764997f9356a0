package install

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// Properties holds a hipDeviceProp_t whose layout is not known, with room to
// spare: the largest so far has 1,472 bytes. All start with the device's name.
type Properties [16 << 10]byte

const nameBytes = 256

// Properties describes a device.
func (i *Install) Properties(ordinal int) (*Properties, error) {
	// ROCm 6 renamed the function when it changed the layout, and kept the old.
	for _, name := range []string{"hipGetDeviceProperties", "hipGetDevicePropertiesR0600"} {
		if get := i.Symbol(name); get != 0 {
			p := new(Properties)
			if code := int32(dylib.Call(get, uintptr(unsafe.Pointer(p)), uintptr(ordinal))); code != 0 {
				return nil, fmt.Errorf("%s: error %d", name, code)
			}
			return p, nil
		}
	}
	return nil, fmt.Errorf("%s has no hipGetDeviceProperties", i.Path)
}

var targetName = lazy.Regexp(`gfx[0-9a-f]{3,5}(:[a-z]+[+-])*\x00`)

// Target returns the device's architecture. No attribute gives it and its field
// moves, so it is found by its spelling.
func (p *Properties) Target() (target.ID, error) {
	name := targetName().Find(p[nameBytes:])
	if name == nil {
		return target.ID{}, errors.New("its properties name no architecture")
	}
	// A feature that we never build for cannot matter to what we load.
	parts := bytes.Split(name[:len(name)-1], []byte(":"))
	id, err := target.Parse(string(parts[0]))
	for _, feature := range parts[1:] {
		if more, err := target.Parse(id.String() + ":" + string(feature)); err == nil {
			id = more
		}
	}
	return id, err
}
