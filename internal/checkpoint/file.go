// Package checkpoint finds the routed experts in a model's files, GGUF or
// safetensors, and maps them into memory as they are stored.
package checkpoint

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/safefile"
)

// A File is a model, with all its shards. Until it is closed, it is safe for concurrent use.
type File struct {
	path     string
	mappings [][]byte
	tensors  map[string]tensor
	layers   map[int]*layer

	expertsUsed    int
	expertsUsedErr error // kept for later, as only those who route need the number
}

// Open maps a GGUF file or any shard of one, a .safetensors file, an index of
// them, or a folder that holds either of those two under its usual name.
func Open(path string) (*File, error) {
	f := &File{path: path, tensors: map[string]tensor{}}
	open := f.openGGUF
	if safefile.IsFolder(path) || safefile.IsIndex(path) || strings.EqualFold(filepath.Ext(path), ".safetensors") {
		open = f.openSafetensors
	}
	if err := open(path); err != nil {
		_ = f.Close() // nothing was written
		return nil, arrayio.Failure("open "+path, err)
	}
	f.layers = findLayers(f.tensors)
	return f, nil
}

// Close unmaps the weights. To touch a matrix afterwards is a memory fault.
func (f *File) Close() (err error) {
	for _, mapping := range f.mappings {
		err = errors.Join(err, unmapFile(mapping))
	}
	*f = File{path: f.path, expertsUsedErr: os.ErrClosed}
	return f.about(err)
}

// ExpertsUsed returns to how many experts the model sends each token.
func (f *File) ExpertsUsed() (int, error) { return f.expertsUsed, f.about(f.expertsUsedErr) }

func (f *File) about(err error) error { return arrayio.Failure(f.path, err) }

// addMapping maps a whole file, which need not stay open.
func (f *File) addMapping(file *os.File, size int64) ([]byte, error) {
	switch {
	case size == 0:
		return nil, nil
	case size > math.MaxInt:
		return nil, errors.New("it is too large for the address space")
	}
	mapping, err := mapFile(file, int(size))
	if err != nil {
		return nil, fmt.Errorf("mapping its %d bytes: %w", size, err)
	}
	f.mappings = append(f.mappings, mapping)
	return mapping, nil
}

// checkExpertsUsed takes the number from the setting of that name.
func checkExpertsUsed(n int64, setting string) (int, error) {
	if n < 1 || n > maxExperts {
		return 0, fmt.Errorf("%s is %d, and must be from 1 to %d", setting, n, maxExperts)
	}
	return int(n), nil
}
