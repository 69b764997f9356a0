package main

import (
	"errors"
	"testing"
)

func TestVerdict(t *testing.T) {
	took := func(ms float64) measurement { return measurement{ms: ms} }
	failed := measurement{err: errors.New("failed")}
	for _, c := range []struct {
		own, torch, cupy measurement
		want             string
	}{
		{took(1), took(2), took(9), "met"},
		{took(1), took(9), took(1.9), "short"},
		{took(1), took(2), failed, "met, without cupy"},
		{took(1), failed, failed, "no peer"},
		{failed, took(2), took(2), "FAILED"},
	} {
		c.torch.impl, c.cupy.impl = torch, cupy
		outsideTheBar := measurement{impl: torchCompile, ms: 0.1}
		r := result{
			row:   row{bar: 2, against: list(torch, cupy), beside: list(torchCompile)},
			own:   c.own,
			peers: []*measurement{&c.torch, &c.cupy, &outsideTheBar},
		}
		if got := r.verdict(); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", &r.own, r.peerTimes(), got, c.want)
		}
	}
}
