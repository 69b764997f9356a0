package gpubin

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/anywarp/anywarp/internal/textfile"
)

// A Module is an image with its code.
type Module struct {
	Image
	// Code is what a driver takes. For a compressed image, that is a fatbin which holds it alone.
	Code []byte
}

// Loadable takes apart PTX, a cubin, a fatbin, a code object or an offload bundle. Drivers are
// not told an image's size, so it checks that all which the headers point to is there.
func Loadable(data []byte) ([]Module, error) {
	switch {
	case begins(data, fatbinMagic):
		return fatbinModules(data)
	case begins(data, bundleMagic):
		return bundleModules(data)
	case isCompressedBundle(data):
		return nil, errors.New("it is a compressed offload bundle; build it with --no-offload-compress")
	}
	m, err := bareModule(data)
	return []Module{m}, err
}

func bareModule(data []byte) (Module, error) {
	if !begins(data, elf.ELFMAG) {
		text, err := io.ReadAll(textfile.Decode(bytes.NewReader(data)))
		image := ptxImage(text[:min(len(text), maxPTXComment)])
		if image.Kind != PTX {
			return Module{}, errors.New("it is not PTX, a cubin, a fatbin, a code object or an offload bundle")
		}
		return Module{image, append(cString(text, 0), 0)}, err
	}
	f, err := openWholeELF(data)
	if err != nil {
		return Module{}, err
	}
	switch kind := f.deviceKind(); {
	case kind != Cubin && kind != CodeObject:
		return Module{}, errors.New("it is an ELF file for no NVIDIA, AMD or Hygon GPU; build one with nvcc -fatbin or hipcc --genco")
	case f.kind == elf.ET_REL:
		return Module{}, errors.New("it is relocatable code, which is yet to be linked; build it without -rdc or -fgpu-rdc")
	}
	image, err := f.image()
	return Module{image, slices.Clone(data)}, errors.Join(err, f.checkLinks())
}

// checkLinks refuses names and tables that a loader would look for outside the file.
func (f *elfFile) checkLinks() error {
	sections, names, err := f.namedSections()
	for _, s := range sections {
		if s.link >= uint64(len(sections)) || s.nameOffset >= max(names.size, 1) {
			return errors.New("its table of sections is damaged")
		}
	}
	return err
}

func fatbinModules(data []byte) (modules []Module, err error) {
	body, err := fatbinBody(spanOf(data))
	for err == nil && body.size > 0 {
		entry, rest, err := nextEntry(body)
		if err != nil {
			return nil, err
		}
		m, whole := Module{Image: entry.Image}, data[body.start:rest.start]
		switch {
		case entry.Compression != "":
			if uint64(le.Uint32(whole[16:])) > entry.payload.size {
				return nil, errors.New("a fatbin's compressed entry is cut short")
			}
			m.Code = append(le.AppendUint64([]byte(fatbinMagic), uint64(len(whole))), whole...)
		case entry.Kind == Cubin, entry.Kind == PTX:
			bare, err := bareModule(data[entry.payload.start:][:entry.payload.size])
			if err != nil {
				return nil, fmt.Errorf("its %s: %w", m, err)
			}
			m.Kind, m.Code = bare.Kind, bare.Code
		}
		modules, body = append(modules, m), rest
	}
	return modules, err
}

func bundleModules(data []byte) (modules []Module, _ error) {
	entries, _, err := bundleEntries(spanOf(data))
	var total uint64
	for _, entry := range entries {
		producer, label := parseBundleID(entry.id)
		if producer == "host" || entry.size == 0 {
			continue
		}
		if total += entry.size; total > uint64(len(data)) {
			return nil, errors.New("an offload bundle's entries overlap")
		}
		m, code := Module{Image: Image{Kind: Unknown}}, data[entry.start:][:entry.size]
		if begins(code, elf.ELFMAG) {
			if m, err = bareModule(code); err != nil {
				return nil, fmt.Errorf("%s: %w", entry.id, err)
			}
		}
		m.Image = label.apply([]Image{m.Image})[0]
		modules = append(modules, m)
	}
	return modules, err
}

// String gives the kind and the target: "cubin for sm_90a".
func (m Module) String() string { return fmt.Sprintf("%s for %s%s", m.Kind, m.Target, m.Suffix) }
