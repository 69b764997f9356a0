package cores

import "slices"

// A layout says where a pool's workers run.
type layout struct {
	seats  []seat      // by worker, in the order of their nodes
	nodes  []node      // those with a seat
	seatOf map[int]int // by CPU
}

// A seat is the CPUs that one worker may use: all of them, if it lists none.
type seat struct {
	node int // an index in layout.nodes
	cpus []int
}

// A node is the part of a NUMA node that the process may use.
type node struct {
	id    int     // the kernel's number
	cores [][]int // each one's CPUs
}

// unpinned is the layout for a machine of which nothing is known.
func unpinned(workers int) layout {
	return layout{seats: make([]seat, workers), nodes: make([]node, 1)}
}

// arrange seats at most limit workers, as evenly over the nodes as their cores
// allow. Where workers are fewer than cores, each gets a run of cores to move
// in: containers with small quotas would otherwise all pick the same few.
func arrange(nodes []node, limit int) layout {
	shares := make([]int, len(nodes))
	for round := range limit {
		for i, n := range nodes {
			if limit > 0 && round < len(n.cores) {
				shares[i]++
				limit--
			}
		}
	}
	l := layout{seatOf: map[int]int{}}
	for i, n := range nodes {
		if shares[i] == 0 {
			break
		}
		for j := range shares[i] {
			cpus := slices.Concat(n.cores[j*len(n.cores)/shares[i] : (j+1)*len(n.cores)/shares[i]]...)
			for _, cpu := range cpus {
				l.seatOf[cpu] = len(l.seats)
			}
			l.seats = append(l.seats, seat{node: i, cpus: cpus})
		}
		l.nodes = append(l.nodes, n)
	}
	return l
}

// seatOn returns the seat that a CPU belongs to, or else the first.
func (l *layout) seatOn(cpu int) int { return l.seatOf[cpu] }
