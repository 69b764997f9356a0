// Package dump writes the compiler's stages to the directory that ANYWARP_DUMP names.
package dump

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/lazy"
)

var (
	written    atomic.Int64
	unsafeText = lazy.Regexp(`\W+`)
)

// Write saves one stage of a function, if dumping is on. File names start with
// a serial number, since one function may be compiled in many ways.
func Write(name, stage string, text func() string) error {
	dir := os.Getenv("ANYWARP_DUMP")
	if dir == "" {
		return nil
	}
	file := fmt.Sprintf("%04d-%s.%s", written.Add(1), unsafeText().ReplaceAllString(name, "_"), stage)
	err := os.MkdirAll(dir, 0o750)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, file), []byte(text()), 0o600)
	}
	if err != nil {
		return fmt.Errorf("ANYWARP_DUMP: %w", err)
	}
	return nil
}
