package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/anywarp/anywarp/internal/conformance/check"
)

// Users' scripts depend on each recorded line, so the record may only gain lines.
func TestCommandsAndFlagsStay(t *testing.T) {
	const record = "testdata/commands.txt"
	text, err := os.ReadFile(record)
	check.OK(t, err)
	recorded, present := strings.Split(strings.TrimSpace(string(text)), "\n"), commandLines()
	for _, line := range recorded {
		if !slices.Contains(present, line) {
			t.Errorf("%q has gone or changed, which would break users' scripts", line)
		}
	}
	for _, line := range present {
		if !slices.Contains(recorded, line) {
			t.Errorf("%q is new; to support it for good, add it to %s", line, record)
		}
	}
}

// commandLines has a line for each command, and for each flag with its letter and type.
func commandLines() (lines []string) {
	root := newCommand()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	for _, cmd := range append(slices.Clone(root.Commands()), root) {
		if cmd != root {
			lines = append(lines, cmd.CommandPath())
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			name := "--" + f.Name
			if f.Shorthand != "" {
				name += " -" + f.Shorthand
			}
			if !f.Hidden {
				lines = append(lines, cmd.CommandPath()+" "+name+" "+f.Value.Type())
			}
		})
	}
	return lines
}
