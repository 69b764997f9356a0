package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/anywarp/anywarp/internal/lazy"
)

const (
	unfinished = ".tmp"
	// A writer whose file is this old was killed.
	abandonedAfter = 10 * time.Minute
	// A process weighs the folder each time that it has written this fraction of
	// the limit, so several together overshoot it by little.
	steps = 16
)

// ours matches the files that a cache makes. It removes no others, since the
// user may have named a folder that has more in it.
var ours = lazy.Regexp(`^[0-9a-f]{64}\` + suffix + `(\.\d+\` + unfinished + `)?$`)

// trim evicts the entries that have gone unused longest, and returns how much
// may be written before the next trim.
func (c *Cache) trim() (room int64) {
	listed, _ := os.ReadDir(c.dir)
	var (
		entries []fs.FileInfo
		total   int64
	)
	for _, item := range listed {
		info, err := item.Info()
		switch {
		case err != nil || !ours().MatchString(item.Name()):
		case !strings.HasSuffix(item.Name(), unfinished):
			entries, total = append(entries, info), total+info.Size()
		case time.Since(info.ModTime()) > abandonedAfter:
			c.remove(info)
		}
	}
	step := c.limit / steps
	if total > c.limit {
		slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
		for ; total > c.limit-step && len(entries) > 1; entries = entries[1:] {
			c.remove(entries[0])
			total -= entries[0].Size()
		}
	}
	return min(step, c.limit-total)
}

// remove ignores failure: another process may have got there first.
func (c *Cache) remove(file fs.FileInfo) { _ = os.Remove(filepath.Join(c.dir, file.Name())) }
