package port

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A Level says what a cause does to a HIP build.
type Level string

// The levels. Only a Note needs nothing done.
const (
	WrongAnswer  Level = "wrong-answer"  // it builds and runs, and computes something else
	Suspect      Level = "suspect"       // it rests on what only NVIDIA promises, and may survive
	BuildFailure Level = "build-failure" // it does not compile, link or load
	Platform     Level = "platform"      // it fails on Hygon or on Windows only
	Note         Level = "note"
)

// Levels are in order of rank.
var Levels = []Level{WrongAnswer, Suspect, BuildFailure, Platform, Note}

// A Report is what was found in a project.
type Report struct {
	Project  string   `json:"project"`
	Files    int      `json:"files_read"`
	Causes   []Cause  `json:"causes"` // by rank
	Silenced int      `json:"silenced"`
	Written  []string `json:"written,omitempty"`
}

// A Cause is one reason with one fix, however many places show it.
type Cause struct {
	Rule     string    `json:"rule"`
	Level    Level     `json:"level"`
	Reason   string    `json:"reason"`
	Fix      string    `json:"fix"`
	Findings []Finding `json:"findings"`
}

type cause struct {
	rule        string
	level       Level
	reason, fix string
}

// A Finding is a place that shows a cause.
type Finding struct {
	File   string `json:"file"` // from the project's root, with slashes
	Line   int    `json:"line,omitempty"`
	Source string `json:"text"`
}

func (f Finding) compare(g Finding) int {
	return cmp.Or(cmp.Compare(f.File, g.File), f.Line-g.Line, cmp.Compare(f.Source, g.Source))
}

// Clean reports whether nothing remains but notes.
func (r *Report) Clean() bool {
	return !slices.ContainsFunc(r.Causes, func(c Cause) bool { return c.Level != Note })
}

// excerpt returns the start of a line, in UTF-8.
func excerpt(line string) string {
	const longest = 140
	line = strings.TrimSpace(line)
	if len(line) > longest {
		end := longest
		for end > longest-utf8.UTFMax && !utf8.RuneStart(line[end]) {
			end--
		}
		line = line[:end] + "..."
	}
	if !utf8.ValidString(line) {
		line, _ = charmap.ISO8859_1.NewDecoder().String(line) // every byte has a meaning
	}
	return strings.Join(strings.Fields(strings.TrimSuffix(line, `\`)), " ")
}
