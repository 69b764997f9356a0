package wfsa

// The states of a search.
const (
	Running = iota
	Finished
	NeedsTokens
	NeedsSlots
	Tied // more states have the best score than a row may keep
)

// A Search is one utterance's: where its memory lies, and how far it has come. An
// utterance has a row for each frame, and then one that only final arcs can cross.
type Search struct {
	Start         int // the graph's start state, or None
	Row, Frames   int // among the rows of log-probabilities
	FirstStep     int
	FirstToken    int
	Room          int // for tokens
	Rationed      int // if not 0, there will be no more room, so beams narrow to share it among the rows
	Status        int
	Rows, Used    int // the rows that are done, and their tokens
	Beam, Ceiling int // the policy's beam and the ration's, as the bits of float32s
	Narrowest     int // the least that a ration has forced, likewise
}

// Begin puts a search before its first row.
func (u *Search) Begin(p Policy) {
	u.Status, u.Rows, u.Used = Running, 0, 0
	u.Beam, u.Ceiling, u.Narrowest = bitsOf(p.Beam), bitsOf(NoBeam), bitsOf(NoBeam)
	if u.Start == None {
		u.Status = Finished
	}
}

// Forced returns the narrowest beam that a ration has forced, or NoBeam.
func (u *Search) Forced() float32 { return floatOf(u.Narrowest) }

// ration returns the beam to try first for the next row, and how many tokens that may keep.
func (u *Search) ration(wanted float32) (beam float32, room int) {
	beam, room = wanted, u.Room-u.Used
	if rowsLeft := u.Frames - u.Rows; u.Rationed != 0 && rowsLeft > 0 {
		beam, room = min(beam, floatOf(u.Ceiling)*1.25), (room-1)/rowsLeft
	}
	return beam, room
}

// pass goes on from a row that has kept so many tokens within a beam, where the policy wanted another.
func (u *Search) pass(kept int, beam, wanted float32) {
	if kept == 0 || u.Rows == u.Frames {
		u.Status = Finished
	}
	u.Rows, u.Used, u.Beam, u.Ceiling = u.Rows+1, u.Used+kept, bitsOf(wanted), bitsOf(NoBeam)
	if beam < wanted {
		u.Ceiling, u.Narrowest = bitsOf(max(beam, finestBeam)), min(u.Narrowest, bitsOf(beam))
	}
}

// stop says why a row does not fit: in the table, if it is too wide, or else among the tokens.
func (u *Search) stop(tooWide bool) {
	switch {
	case u.Rationed != 0:
		u.Status = Tied
	case tooWide:
		u.Status = NeedsSlots
	default:
		u.Status = NeedsTokens
	}
}
