package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/anywarp/anywarp/internal/portable"
)

// A file is a recording that other processes may be adding to as well.
type file struct {
	path string
	// held has a hash of each line that this process knows to be there, so that
	// running a program again adds only what is new.
	held map[[sha256.Size]byte]bool
}

// newFile settles the path at once, in case the program changes its directory.
func newFile(path string) *file {
	absolute, _ := filepath.Abs(path)
	return &file{path: cmp.Or(absolute, path)}
}

func (f *file) add(k portable.Kernel) error {
	if err := f.append(k); err != nil {
		return fmt.Errorf("cannot record kernel %s in the file that %s names: %w", k.Name, Variable, err)
	}
	return nil
}

func (f *file) append(k portable.Kernel) error {
	if f.held == nil {
		kernels, err := f.existing()
		if err != nil {
			return err
		}
		f.held = map[[sha256.Size]byte]bool{}
		for _, k := range kernels {
			f.held[sha256.Sum256(encode(k))] = true
		}
	}
	text := encode(k)
	sum := sha256.Sum256(text)
	if f.held[sum] {
		return nil
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(text) // the system keeps one write apart from those of other processes
	err = cmp.Or(err, out.Close())
	f.held[sum] = err == nil
	return err
}

// existing returns the kernels recorded earlier, and refuses a file that holds anything else.
func (f *file) existing() ([]portable.Kernel, error) {
	if info, err := os.Stat(f.path); errors.Is(err, os.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	r, err := Read(f.path)
	return r.Kernels, err
}

func encode(k portable.Kernel) []byte {
	text, _ := json.Marshal(entry{version, k}) // strings always encode
	return append(text, '\n')
}
