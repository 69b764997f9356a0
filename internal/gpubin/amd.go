package gpubin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tinylib/msgp/msgp"
)

const (
	noteOwner    = "AMDGPU\x00"
	metadataNote = 32 // NT_AMDGPU_METADATA
)

// CodeObjectUsage returns the usage of each kernel in an AMD or Hygon code object, by its symbol.
func CodeObjectUsage(object []byte) (map[string]Usage, error) {
	note, err := findMetadata(object)
	if err != nil {
		return nil, fmt.Errorf("reading a code object: %w", err)
	}
	var metadata struct {
		Kernels []struct {
			Name         string `json:".name"`
			Vectors      int    `json:".vgpr_count"`
			Scalars      int    `json:".sgpr_count"`
			Shared       int    `json:".group_segment_fixed_size"`
			Private      int    `json:".private_segment_fixed_size"`
			VectorSpills int    `json:".vgpr_spill_count"`
			ScalarSpills int    `json:".sgpr_spill_count"`
		} `json:"amdhsa.kernels"`
	}
	var text bytes.Buffer
	if _, err = msgp.UnmarshalAsJSON(&text, note); err == nil {
		err = json.Unmarshal(text.Bytes(), &metadata)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a code object's metadata: %w", err)
	}
	usages := map[string]Usage{}
	for _, k := range metadata.Kernels {
		usages[k.Name] = Usage{
			Registers: k.Vectors, ScalarRegisters: k.Scalars, SharedBytes: k.Shared,
			LocalBytes: k.Private, SpillBytes: 4 * (k.VectorSpills + k.ScalarSpills),
		}
	}
	return usages, nil
}

// findMetadata returns the note that describes the kernels, in MessagePack.
func findMetadata(object []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	for _, section := range file.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		notes, err := section.Data()
		if err != nil {
			return nil, err
		}
		for len(notes) > 0 {
			var header struct{ OwnerSize, Size, Type uint32 }
			owner, err := binary.Decode(notes, file.ByteOrder, &header)
			start := uint64(owner) + padded(header.OwnerSize)
			if err != nil || start+uint64(header.Size) > uint64(len(notes)) {
				return nil, errors.New("a note is cut short")
			}
			if header.Type == metadataNote && string(notes[owner:][:header.OwnerSize]) == noteOwner {
				return notes[start:][:header.Size], nil
			}
			notes = notes[min(start+padded(header.Size), uint64(len(notes))):]
		}
	}
	return nil, errors.New("it has no note that describes its kernels")
}

func padded(size uint32) uint64 { return (uint64(size) + 3) &^ 3 }
