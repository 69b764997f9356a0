// Package ggmlpeer carries the Python module through which the benchmarks and
// the tests of accuracy run layers of experts in ggml.
package ggmlpeer

import (
	_ "embed"
	"os"
	"path/filepath"
)

//go:embed ggml.py
var source []byte

// Install writes ggml.py into a folder.
func Install(dir string) error { return os.WriteFile(filepath.Join(dir, "ggml.py"), source, 0o600) }
