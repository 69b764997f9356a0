package main

import (
	"encoding/xml"
	"errors"
	"slices"
	"testing"
)

func TestChart(t *testing.T) {
	against := func(name string, own measurement) *result {
		return &result{row: row{name: name, bar: 1, against: list(torch)}, own: own, peers: []*measurement{{impl: torch, ms: 4}}}
	}
	text := chart([]*suite{{results: []*result{
		against("win", measurement{ms: 1}), against("failed", measurement{err: errors.New("failed")}), against("loss", measurement{ms: 5}),
	}}})
	type bar struct {
		X     string `xml:"x,attr"`
		Width string `xml:"width,attr"`
	}
	var svg struct {
		Bars []bar `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(text), &svg); err != nil {
		t.Fatal(err)
	}
	if want := []bar{{"", "100%"}, {"210.0", "200.0"}, {"177.8", "32.2"}}; !slices.Equal(svg.Bars, want) {
		t.Errorf("got bars %v, want %v", svg.Bars, want)
	}
}
