package primitive

import (
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/kernels/dense"
)

const (
	// stepBytes is how much of the lead operand a thread has in flight at once.
	stepBytes = 64
	// smallMatrix is as many elements as one block reads in such a step.
	smallMatrix = blockThreads * stepBytes / 4
	// teamsAcross interleaved teams read whole cache lines.
	teamsAcross = 32
)

// chooseTeam shares out the matrix so that neighbouring threads read
// neighbouring memory of the lead operand, and sets the matrix's packs.
func chooseTeam(m *matrix, lead *Operand, affordable int) dense.Team {
	kept, reduced := m[0].axes, m[1].axes
	rows, columns := sizeOf(kept), sizeOf(reduced)
	size := lead.Type.Size()
	if lead.Counts {
		size = 4 // as if it were the random floats that it is likely to become
	}
	team := dense.Team{Interleaved: runsDownColumns(lead, kept, reduced)}

	if team.Interleaved {
		m.pack(0, min(packBytes/size, dense.MaxRowPack, affordable), lead)
	} else {
		m.pack(1, min(packBytes/size, affordable), lead)
	}
	team.RowPack, team.Width = max(m[0].width, 1), max(m[1].width, 1)
	pack := team.RowPack * team.Width
	team.Packs = max(min(stepBytes/max(size, 4), 8*pack, affordable)/pack, 1)
	// Short rows cannot fill several packs. Nor does a small matrix need them: it
	// is done sooner by more threads, and the simpler kernel compiles faster.
	if columns < team.Packs*team.Width || rows*columns <= smallMatrix {
		team.Packs = 1
	}

	// Team sizes go up in fours, so that few sizes of input need a new kernel.
	steps := columns / (team.Packs * team.Width)
	team.Members = 1
	switch {
	case !team.Interleaved:
		for team.Members*4 <= min(steps, blockThreads) {
			team.Members *= 4
		}
		// Rows of some kilobytes stream faster to a whole warp, in shorter steps, than to half of one.
		if team.Members == 16 && steps >= 32 {
			team.Members, team.Packs = 32, max(team.Packs/2, 1)
		}
	case steps >= 16:
		// Threads that there are no rows for become members.
		for team.Members = blockThreads / teamsAcross; blockThreads/team.Members >= 2*arith.CeilDiv(rows, team.RowPack); {
			team.Members *= 2
		}
	}
	return team
}

func runsDownColumns(o *Operand, kept, reduced []axis) bool {
	down, across := o.nearest(kept), o.nearest(reduced)
	return down >= 0 && (across < 0 || o.distance(kept[down]) < o.distance(reduced[across]))
}

// heldBytes is how much of a row one thread can keep in its registers.
const heldBytes = 256

// chooseHolders returns the team that keeps a whole row in its registers, given
// what an element takes of them. It sets the matrix's packs.
func chooseHolders(m *matrix, lead *Operand, bytes, affordable int) (team dense.Team, fits bool) {
	rows, columns := sizeOf(m[0].axes), sizeOf(m[1].axes)
	most := min(powerBelow(heldBytes/bytes), 2*affordable, dense.MaxHeld)
	team = dense.Team{Strip: dense.Strip{Width: 1}, RowPack: 1}
	team.Interleaved = runsDownColumns(lead, m[0].axes, m[1].axes) && rows >= teamsAcross/4
	if width := min(packBytes/max(lead.bytes(), 2), most); !team.Interleaved && columns%width == 0 {
		m.pack(1, width, lead)
		team.Width = m[1].width
	}

	// Sizes go up in powers of two, so that few lengths of row need a new kernel.
	packs := powerBelow(2*columns/team.Width - 1)
	each := min(max(stepBytes/4/team.Width, 1), most/team.Width) // if there are members enough
	if team.Interleaved {
		team.Members = min(max(packs/each, 1), blockThreads/(teamsAcross/4))
	} else {
		team.Members = min(max(packs/each, min(packs, 8/team.Width)), blockThreads)
	}
	team.Packs = packs / team.Members
	return team, team.Packs*team.Width <= most
}
