package worker

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/anywarp/anywarp/internal/cgroup"
)

// adviseHugePages saves most of the page faults and TLB misses of a large
// array. A kernel that refuses is only slower.
func adviseHugePages(data []byte) { _ = unix.Madvise(data, unix.MADV_HUGEPAGE) }

func systemMemory() int64 {
	physical := int64(assumedMemory)
	if info := new(unix.Sysinfo_t); unix.Sysinfo(info) == nil {
		physical = int64(info.Totalram) * int64(info.Unit)
	}
	return min(physical, cgroupLimit(os.DirFS("/")))
}

// cgroupLimit returns the tightest memory limit on this process's control
// group and its ancestors.
func cgroupLimit(root fs.FS) int64 {
	limit := int64(math.MaxInt64)
	for _, dir := range cgroup.Folders(root, "memory") {
		for _, file := range []string{"memory.max", "memory.limit_in_bytes"} {
			text, _ := fs.ReadFile(root, path.Join(dir, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}
