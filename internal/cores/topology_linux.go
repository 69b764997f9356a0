package cores

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// discover lays out at most limit workers on this machine.
func discover(limit int) layout { return readLayout(os.DirFS("/"), allowedCPUs(), limit) }

// allowedCPUs returns the main thread's affinity, which the kernel keeps within
// the cpuset. The calling thread may be a driver's, with a narrower one.
func allowedCPUs() []int { return affinity(unix.Getpid()) }

func readLayout(root fs.FS, allowed []int, limit int) layout {
	limit = min(limit, quota(root))
	nodes := readNodes(root, allowed)
	if len(nodes) == 0 {
		return unpinned(limit)
	}
	return arrange(nodes, limit)
}

// readNodes groups the allowed CPUs by node and core. Where sysfs is silent, a
// CPU is online, is a core by itself, and belongs to the first node.
func readNodes(root fs.FS, allowed []int) []node {
	const system = "sys/devices/system"
	online := readList(root, system+"/cpu/online")
	ids := nodeIDs(root, system+"/node")

	var nodes []node
	cores := map[int][]int{} // each one's usable CPUs, under its first CPU, usable or not
	for _, cpu := range allowed {
		if online != nil && !slices.Contains(online, cpu) {
			continue
		}
		first := cpu
		topology := fmt.Sprintf("%s/cpu/cpu%d/topology", system, cpu)
		if siblings := readList(root, topology+"/thread_siblings_list"); siblings != nil {
			first = siblings[0]
		}
		cores[first] = append(cores[first], cpu)
	}
	for _, core := range slices.SortedFunc(maps.Values(cores), slices.Compare) {
		id, known := ids[core[0]]
		if !known && len(nodes) > 0 {
			id = nodes[0].id
		}
		i := slices.IndexFunc(nodes, func(n node) bool { return n.id == id })
		if i < 0 {
			i, nodes = len(nodes), append(nodes, node{id: id})
		}
		nodes[i].cores = append(nodes[i].cores, core)
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(a.id, b.id) })
	return nodes
}

// nodeIDs returns the kernel's node for each CPU.
func nodeIDs(root fs.FS, dir string) map[int]int {
	ids := map[int]int{}
	entries, _ := fs.ReadDir(root, dir)
	for _, entry := range entries {
		id, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "node"))
		if err != nil {
			continue
		}
		for _, cpu := range readList(root, path.Join(dir, entry.Name(), "cpulist")) {
			ids[cpu] = id
		}
	}
	return ids
}

// readList reads a list such as "0-3,8". It is nil if missing or malformed.
func readList(root fs.FS, name string) []int {
	var list []int
	for span := range strings.SplitSeq(readText(root, name), ",") {
		from, to, _ := strings.Cut(span, "-")
		first, err1 := strconv.ParseUint(from, 10, 16)
		last, err2 := strconv.ParseUint(cmp.Or(to, from), 10, 16)
		if err1 != nil || err2 != nil {
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			list = append(list, int(cpu))
		}
	}
	return list
}

func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}
