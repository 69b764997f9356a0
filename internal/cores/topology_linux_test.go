package cores

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// mount writes each file, with "~" for sysfs's system folder.
func (f files) mount() fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range f {
		root[strings.Replace(name, "~", "sys/devices/system", 1)] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return root
}

// twoSockets has 3 cores on each, and numbers the second threads after all the first.
func twoSockets() files {
	f := files{
		"~/cpu/online": "0-11", "~/node/online": "0-1", "~/node/power/async": "disabled",
		"~/node/node0/cpulist": "0-2,6-8", "~/node/node1/cpulist": "3-5,9-11",
	}
	for cpu := range 12 {
		f[fmt.Sprintf("~/cpu/cpu%d/topology/thread_siblings_list", cpu)] = fmt.Sprintf("%d,%d", cpu%6, cpu%6+6)
	}
	return f
}

func TestLayouts(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	for _, c := range []struct {
		name    string
		files   files
		allowed []int
		limit   int
		want    string // each seat's node, as the kernel numbers it, and CPUs
	}{
		{"two sockets", twoSockets(), all, 12, "0[0 6] 0[1 7] 0[2 8] 1[3 9] 1[4 10] 1[5 11]"},
		{"fewer workers", twoSockets(), all, 3, "0[0 6] 0[1 7 2 8] 1[3 9 4 10 5 11]"},
		{"fewer workers than nodes", twoSockets(), all, 1, "0[0 6 1 7 2 8]"},
		{"a quota", twoSockets().with(files{"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "200000 100000"}),
			all, 12, "0[0 6 1 7 2 8] 1[3 9 4 10 5 11]"},
		{"one socket allowed", twoSockets(), []int{3, 4, 9, 11}, 4, "1[3 9] 1[4] 1[11]"},
		{"uneven nodes", twoSockets(), []int{0, 3, 4, 5}, 4, "0[0] 1[3] 1[4] 1[5]"},
		{"offline CPUs", twoSockets().with(files{"~/cpu/online": "0,2-3,6"}), all, 12, "0[0 6] 0[2] 1[3]"},
		{"gaps, and a node of memory alone",
			files{"~/node/node0/cpulist": "", "~/node/node2/cpulist": "1,3", "~/node/node10/cpulist": "0,2"},
			all[:4], 4, "2[1] 2[3] 10[0] 10[2]"},
		{"adjacent siblings, and a core without", files{
			"~/cpu/cpu0/topology/thread_siblings_list": "0-1",
			"~/cpu/cpu1/topology/thread_siblings_list": "0-1",
			"~/cpu/cpu2/topology/thread_siblings_list": "2",
		}, all[:3], 3, "0[0 1] 0[2]"},
		{"a CPU on no node", files{"~/node/node4/cpulist": "0"}, all[:2], 2, "4[0] 4[1]"},
		{"malformed lists", files{"~/cpu/online": "0-99999999999", "~/node/node1/cpulist": "x"}, all[:2], 2, "0[0] 0[1]"},
		{"no sysfs", files{}, []int{2, 1500}, 8, "0[2] 0[1500]"},
		{"no affinity", twoSockets(), nil, 2, "0[] 0[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := readLayout(c.files.mount(), c.allowed, c.limit)
			var got []string
			for worker, s := range l.seats {
				got = append(got, fmt.Sprintf("%d%v", l.nodes[s.node].id, s.cpus))
				if slices.ContainsFunc(s.cpus, func(cpu int) bool { return l.seatOn(cpu) != worker }) {
					t.Errorf("a caller on one of %v would not be worker %d", s.cpus, worker)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
			if used := l.seats[len(l.seats)-1].node + 1; used != len(l.nodes) {
				t.Errorf("%d of %d nodes have workers", used, len(l.nodes))
			}
		})
	}
}

func TestQuota(t *testing.T) {
	const none = 1000
	v1 := files{
		"proc/self/cgroup":                    "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/",
		"sys/fs/cgroup/cpu/cpu.cfs_period_us": "50000",
	}
	v2 := files{"proc/self/cgroup": "0::/pod/app", "sys/fs/cgroup/pod/app/cpu.max": "max 100000"}
	for name, c := range map[string]struct {
		files files
		want  int
	}{
		"no control groups":   {files{}, none},
		"v1, unlimited":       {v1.with(files{"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1"}), none},
		"v1, mounted as root": {v1.with(files{"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "200000"}), 4},
		"v2, unlimited":       {v2, none},
		"v2, an ancestor's":   {v2.with(files{"sys/fs/cgroup/pod/cpu.max": "350000 100000"}), 3},
		"v2, under one CPU":   {v2.with(files{"sys/fs/cgroup/pod/app/cpu.max": "50000 100000"}), 1},
	} {
		if got := min(quota(c.files.mount()), none); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
