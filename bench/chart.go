package main

import (
	"fmt"
	"math"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth, rowHeight = 820, 15
	chartTop              = 48
	evenAt, perDoubling   = 210.0, 100.0 // where a ratio of 1 lies, and how far off one of 2
	leastShown, mostShown = 0.7, 48
)

// chart draws each row's ratio as a bar that starts at 1, and its target as a tick.
func chart(suites []*suite) string {
	var rows strings.Builder
	y := chartTop
	for _, s := range suites {
		for _, r := range s.results {
			if peer, _ := r.fastest(); peer != nil && r.own.err == nil {
				drawRow(&rows, y, r.name, peer.ms/r.own.ms, r.bar)
				y += rowHeight
			}
		}
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+"\n", chartWidth, y+rowHeight)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	svg.WriteString(`<text x="10" y="18" font-size="13">The fastest peer's time over ours. Orange is a loss, and a black tick marks the target.</text>` + "\n")
	for ratio := 1.0; ratio <= mostShown; ratio *= 2 {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ccc"/>`, xOf(ratio), chartTop-4, y)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="middle">%g×</text>`+"\n", xOf(ratio), chartTop-8, ratio)
	}
	return svg.String() + rows.String() + "</svg>\n"
}

func drawRow(svg *strings.Builder, y int, name string, ratio, target float64) {
	colour, end := "#3b7dd8", xOf(ratio)
	if ratio < 1 {
		colour = "#e8833a"
	}
	fmt.Fprintf(svg, `<text x="140" y="%d" text-anchor="end">%s</text>`, y+10, name)
	fmt.Fprintf(svg, `<rect x="%.1f" y="%d" width="%.1f" height="11" fill="%s"/>`, min(end, evenAt), y, math.Abs(end-evenAt), colour)
	fmt.Fprintf(svg, `<path d="M%.1f %dv13" stroke="black"/>`, xOf(target), y-1)
	fmt.Fprintf(svg, `<text x="%.0f" y="%d">%.2f</text>`+"\n", max(end, evenAt, xOf(target))+5, y+10, ratio)
}

func xOf(ratio float64) float64 {
	return evenAt + perDoubling*math.Log2(min(max(ratio, leastShown), mostShown))
}
