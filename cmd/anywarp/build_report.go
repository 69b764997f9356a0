package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/builder"
	"github.com/anywarp/anywarp/internal/builder/scan"
	"github.com/anywarp/anywarp/internal/record"
)

// A status tells how a build is going. On a terminal progress keeps to one
// line, and elsewhere each step has its own.
type status struct {
	w        io.Writer
	terminal bool
	shown    int // the width of the line that is yet to be overwritten
}

func newStatus(w io.Writer) *status {
	s := &status{w: w}
	if file, ok := w.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		info, err := file.Stat()
		s.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return s
}

// print ignores failure: a build need not stop because nobody is watching.
func (s *status) print(text string) { _, _ = io.WriteString(s.w, text) }

// clear uses spaces, since not every Windows console takes escape codes.
func (s *status) clear() {
	if s.shown > 0 {
		s.print("\r" + strings.Repeat(" ", s.shown) + "\r")
		s.shown = 0
	}
}

func (s *status) say(format string, args ...any) {
	s.clear()
	s.print(fmt.Sprintf(format+"\n", args...))
}

func (s *status) progress(p *builder.Product, done, total int) {
	line := fmt.Sprintf("[%d/%d] %s %s", done, total, p.Target, p.File)
	if !s.terminal {
		s.say("%s", line)
		return
	}
	s.clear()
	s.shown = min(len(line), 79) // a line that wraps cannot be overwritten
	s.print(line[:s.shown])
}

// explain lists what reading the packages could not tell.
func (s *status) explain(found *scan.Result, recorded bool) {
	if found.Mismatch != "" {
		s.say("warning: %s", found.Mismatch)
	}
	here, _ := os.Getwd()
	for _, u := range found.Unseen {
		name := u.Position.Filename
		if below, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(below) {
			name = below
		}
		s.say("%s:%d: %s", name, u.Position.Line, u.Reason)
	}
	if len(found.Unseen) > 0 && !recorded {
		s.say("to build those kernels too, run the program with %s=run.jsonl, on any device, and add run.jsonl to this command", record.Variable)
	}
}

// buildReport lists each product with what it takes of a GPU.
func buildReport(dir string, products []*builder.Product) string {
	rows := []string{"TARGET\tFILE\tREGISTERS\tSCALAR\tSHARED\tLOCAL\tSPILLED"}
	spilling := 0
	for _, p := range products {
		figures := "-\t-\t-\t-\t-"
		if u := p.Usage; u != nil {
			scalars := "-"
			if u.ScalarRegisters > 0 {
				scalars = strconv.Itoa(u.ScalarRegisters)
			}
			figures = fmt.Sprintf("%d\t%s\t%d B\t%d B\t%d B", u.Registers, scalars, u.SharedBytes, u.LocalBytes, u.SpillBytes)
			spilling += min(u.SpillBytes, 1)
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s", p.Target, p.File, figures))
	}
	summary := fmt.Sprintf("kernels written to %s: %d", dir, len(products))
	if spilling > 0 {
		summary += fmt.Sprintf(", with spills in %d", spilling)
	}
	return table(rows) + "\n" + summary + "\n"
}
