package worker

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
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
// group and its ancestors, in either version of the hierarchy. A container may
// mount only its own group, as the root, so missing folders are passed over.
func cgroupLimit(root fs.FS) int64 {
	limit := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		var mount, file string
		switch {
		case controllers == "":
			mount, file = "sys/fs/cgroup", "memory.max"
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		default:
			continue
		}
		for dir := path.Join(mount, path.Clean("/"+group)); len(dir) >= len(mount); dir = path.Dir(dir) {
			text, _ := fs.ReadFile(root, path.Join(dir, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
		}
	}
	return limit
}
