// Package finding is what every one of doctor's checks returns.
package finding

// A Level says how much a finding matters.
type Level string

// The levels. Only a Note leaves the exit status at 0.
const (
	Error   Level = "error"   // something has failed, or will
	Warning Level = "warning" // something will go wrong silently, or is likely to fail
	Note    Level = "note"    // nothing is known to be wrong
)

// A Finding is one cause, however many places show it.
type Finding struct {
	// ID names the kind of cause, for programs: "missing-package".
	ID    string `json:"rule"`
	Level Level  `json:"level"`
	// Summary and Fix are whole sentences.
	Summary  string     `json:"reason"`
	Evidence []Evidence `json:"evidence"`
	Fix      string     `json:"fix"`
	// Commands carry out the fix, and are quoted for a POSIX shell.
	Commands []string `json:"commands,omitempty"`
}

// Evidence is something that was seen, and where.
type Evidence struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
}
