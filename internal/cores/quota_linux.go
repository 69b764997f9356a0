package cores

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"

	"github.com/anywarp/anywarp/internal/cgroup"
)

// quota returns how many whole CPUs the process's control group and its
// ancestors allow. GOMAXPROCS is not enough: it ignores the ancestors, rounds
// up and is at least 2, and workers that overspend are all stopped for the rest
// of the period.
func quota(root fs.FS) int {
	cpus := math.MaxInt
	for _, dir := range cgroup.Folders(root, "cpu") {
		limit := cmp.Or(readText(root, dir+"/cpu.max"),
			readText(root, dir+"/cpu.cfs_quota_us")+" "+readText(root, dir+"/cpu.cfs_period_us"))
		var budget, period int
		if _, err := fmt.Sscan(limit, &budget, &period); err == nil && budget > 0 && period > 0 {
			cpus = min(cpus, max(budget/period, 1))
		}
	}
	return cpus
}
