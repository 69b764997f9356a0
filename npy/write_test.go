package npy

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/atomicfile"
	"github.com/anywarp/anywarp/simt"
)

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	q, path := Queue(t, "host"), Put(t, "x.npy", []byte("old"))
	x, freed := Must(array.From(q, Ramp(4))), Must(array.From(q, Ramp(4)))
	freed.Free()

	if err := Save(path, freed); !errors.Is(err, device.ErrFreed) {
		t.Errorf("saving a freed array gave %v", err)
	}
	WantError(t, Save(path, x.Reshape(3)), path, "cannot take shape")
	WantError(t, Save(path, array.Cast[simt.BFloat16](x)), path, "no type for BFloat16", "Cast[float32]")
	WantError(t, Save(path, (*array.Array[int])(nil)), "nil")
	WantError(t, Save[int](path, nil), "nil")
	WantError(t, atomicfile.Replace(path, func(w io.Writer) error {
		Must(io.WriteString(w, "half"))
		return errors.New("the disk is full")
	}), "the disk is full")

	if got := Must(os.ReadFile(path)); string(got) != "old" {
		t.Errorf("the file now holds %q", got)
	}
	if entries := Must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("the directory now holds %v", entries)
	}
}

func TestSaveToBadPaths(t *testing.T) {
	x, dir := Must(array.From(Queue(t, "host"), Ramp(4))), t.TempDir()
	for _, path := range []string{"", dir, filepath.Join(dir, "absent", "x.npy")} {
		WantError(t, Save(path, x), "npy: save "+path)
	}
}
