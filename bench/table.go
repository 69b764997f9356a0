package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// print writes the suite's table, and under it whatever needs a line of its own.
func (s *suite) print(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s, %d float32 elements\n", s.device, s.size.elements())
	text.WriteString("case\tours ms\tGB/s\tfastest peer\tms\tratio\tbar\tverdict\tall peers, ms (in brackets: outside the bar)\n")
	for _, r := range s.results {
		text.WriteString(strings.Join(r.cells(), "\t") + "\n")
	}
	for _, r := range s.results {
		for _, note := range r.notes() {
			fmt.Fprintf(&text, "%s: %s\n", r.name, note)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (r *result) cells() []string {
	ours, bandwidth, peer, theirs, ratio := "-", "-", "-", "-", "-"
	if r.own.err == nil {
		ours = figure(r.own.ms)
		if r.bytes > 0 {
			bandwidth = figure(float64(r.bytes) / r.own.ms / 1e6)
		}
	}
	if fastest, _ := r.fastest(); fastest != nil {
		peer, theirs = fastest.impl, figure(fastest.ms)
		if r.own.err == nil {
			ratio = figure(fastest.ms / r.own.ms)
		}
	}
	return []string{r.name, ours, bandwidth, peer, theirs, ratio, fmt.Sprint(r.bar), r.verdict(), r.peerTimes()}
}

// fastest returns the best time that the bar is against, or nil, and the names
// of the peers that should have competed for it but gave no time.
func (r *result) fastest() (best *measurement, absent []string) {
	for _, m := range r.peers {
		switch {
		case !slices.Contains(r.against, m.impl):
		case m.err != nil:
			absent = append(absent, m.impl)
		case best == nil || m.ms < best.ms:
			best = m
		}
	}
	return best, absent
}

func (r *result) verdict() string {
	fastest, absent := r.fastest()
	switch {
	case errors.Is(r.own.err, errSkipped):
		return "skipped"
	case r.own.err != nil:
		return "FAILED"
	case fastest == nil:
		return "no peer"
	case fastest.ms/r.own.ms < r.bar:
		return "short"
	case len(absent) > 0:
		return "met, without " + strings.Join(absent, " or ")
	}
	return "met"
}

func (r *result) peerTimes() string {
	var times []string
	for _, m := range r.peers {
		text := m.impl + " -"
		if m.err == nil {
			text = m.impl + " " + figure(m.ms)
		}
		if !slices.Contains(r.against, m.impl) {
			text = "[" + text + "]"
		}
		times = append(times, text)
	}
	return strings.Join(times, ", ")
}

func (r *result) notes() (notes []string) {
	if r.showPeak && r.own.err == nil {
		notes = append(notes, fmt.Sprintf("peak memory above the inputs is %d bytes, the result included", r.peak))
		if r.kept > 0 {
			scratch := float64(r.peak - int64(r.kept))
			notes = append(notes, fmt.Sprintf("scratch is %.4f times the result", scratch/float64(r.kept)))
		}
	}
	if r.remark != "" && r.own.err == nil {
		notes = append(notes, r.remark)
	}
	for _, m := range append([]*measurement{&r.own}, r.peers...) {
		if m.err != nil || m.plans != nil {
			notes = append(notes, m.String())
		}
	}
	return notes
}

func (m *measurement) String() string {
	who := m.impl
	if m.plans != nil {
		who += " by " + strings.Join(m.plans, " and ")
	}
	if m.err != nil {
		return fmt.Sprintf("%s: %v", who, m.err)
	}
	return fmt.Sprintf("%s %s ms", who, figure(m.ms))
}

// figure formats x to four significant digits, and never with an exponent.
func figure(x float64) string {
	decimals := 3 - math.Floor(math.Log10(x))
	return strconv.FormatFloat(x, 'f', int(min(max(decimals, 0), 6)), 64)
}
