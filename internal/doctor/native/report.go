package native

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/doctor/cmake"
	"github.com/anywarp/anywarp/internal/doctor/finding"
)

// A report gathers findings, one for each thing however often it is required.
type report struct {
	list     []finding.Finding
	subjects []string // of each in list
	optional []optional
}

// An optional is a miss that would matter with an option on.
type optional struct {
	option string
	cmake.Place
	*miss
}

// These keep a generated project from filling the terminal.
const (
	maxFindings = 200
	maxEvidence = 8
)

// require reports a miss as something that call cannot do without.
func (r *report) require(call *cmake.Call, m *miss) {
	f := finding.Finding{ID: m.id, Level: finding.Note, Evidence: slices.Clone(m.evidence), Fix: m.fix, Commands: m.commands}
	if here := evidence(call); !slices.Contains(f.Evidence, here) {
		f.Evidence = append(f.Evidence, here)
	}
	switch {
	case m.unsure == provided:
		return
	case call.Option != "":
		same := func(o optional) bool { return o.option == call.Option && o.subject() == m.subject() }
		if len(r.optional) < maxFindings && !slices.ContainsFunc(r.optional, same) {
			r.optional = append(r.optional, optional{call.Option, call.Place, m})
		}
		return
	case m.unsure != "":
		f.Summary = fmt.Sprintf("The project asks for %s, which %s. CMake may find it even so: %s.", m.what, m.problem, m.unsure)
	case call.Doubt != cmake.Place{}:
		f.Summary = fmt.Sprintf("The project may require %s, which %s.", m.what, m.problem)
		f.Evidence = append(f.Evidence, finding.Evidence{File: call.Doubt.File, Line: call.Doubt.Line, Text: "that depends on this, which is known only once CMake runs"})
	default:
		f.Level, f.Summary = finding.Error, fmt.Sprintf("The project requires %s, which %s.", m.what, m.problem)
		for _, test := range call.Tests {
			if test.Option != "" {
				f.Evidence = append(f.Evidence, finding.Evidence{File: test.File, Line: test.Line, Text: "it is asked for because the option " + test.Option + " is on"})
			}
		}
	}
	r.add(m.subject(), f)
}

func (r *report) add(subject string, f finding.Finding) {
	switch i := slices.Index(r.subjects, subject); {
	case i < 0 && len(r.list) < maxFindings:
		r.list, r.subjects = append(r.list, f), append(r.subjects, subject)
	case i < 0, f.Level == finding.Note:
	case r.list[i].Level == finding.Note:
		r.list[i] = f
	default:
		for _, e := range f.Evidence {
			if old := &r.list[i]; len(old.Evidence) < maxEvidence && !slices.Contains(old.Evidence, e) {
				old.Evidence = append(old.Evidence, e)
			}
		}
	}
}

// demands reports whether the user has been told to mend a miss.
func (r *report) demands(m *miss) bool {
	i := slices.Index(r.subjects, m.subject())
	return i >= 0 && r.list[i].Level == finding.Error
}

func (r *report) failed() bool {
	return slices.ContainsFunc(r.list, func(f finding.Finding) bool { return f.Level == finding.Error })
}

func (r *report) findings() []finding.Finding {
	note := finding.Finding{
		ID: "option-off", Level: finding.Note,
		Summary: "Options that are off, or are so by default, would require more than is installed.",
		Fix:     "Nothing is needed unless you turn one on; doctor's -D NAME=ON then says what to install.",
	}
	for _, o := range r.optional {
		if !slices.Contains(r.subjects, o.subject()) {
			text := fmt.Sprintf("%s=ON requires %s, which %s", o.option, o.what, o.problem)
			note.Evidence = append(note.Evidence, finding.Evidence{File: o.File, Line: o.Line, Text: text})
		}
	}
	if note.Evidence == nil {
		return r.list
	}
	return append(r.list, note)
}

func sure(call *cmake.Call) bool { return call.Doubt == cmake.Place{} && call.Option == "" }

// message blames a fatal error on the searches that its nearest condition tested.
func (c *checker) message(call *cmake.Call) {
	if call.Arg(0) != "FATAL_ERROR" && call.Arg(0) != "SEND_ERROR" {
		return
	}
	for _, test := range slices.Backward(call.Tests) {
		if c.blame(call, test.Variables) {
			return
		}
	}
	// After one failure the project is followed on guesses, which could lead to any message.
	if !sure(call) || c.failed() {
		return
	}
	f := finding.Finding{
		ID: "project-stops", Level: finding.Error, Summary: "The project stops its own configuration with an error.",
		Evidence: []finding.Evidence{evidence(call)}, Fix: "Do as its message says. Give doctor the -D definitions that you give CMake.",
	}
	if c.Script != "" {
		f.Level, f.Summary = finding.Note, "The project stops its own configuration with an error, unless its setup.py prevents that."
	}
	c.add(call.Place.String(), f)
}

func (c *checker) blame(call *cmake.Call, variables []string) (blamed bool) {
	for _, name := range variables {
		if m := c.misses[name]; m != nil && cmake.Holds(call.Get(name)) != cmake.True {
			c.require(call, m)
			blamed, c.complained = true, c.complained || c.demands(m)
		}
	}
	return blamed
}

// conclude records a search's outcome under the variables that tell of it, and returns whether
// the project is to take it as found. A required miss counts as mended, so that what follows is checked too.
func (c *checker) conclude(call *cmake.Call, found cmake.Truth, m *miss, required bool, variables ...string) cmake.Truth {
	for _, name := range variables {
		c.misses[name] = m
	}
	switch {
	case m != nil && required:
		c.require(call, m)
		return cmake.True
	case required, m != nil && c.demands(m):
		return cmake.True
	case m != nil && m.unsure != "":
		return cmake.Maybe
	}
	return found
}
