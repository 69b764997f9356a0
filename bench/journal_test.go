package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/anywarp/anywarp/device"
)

func TestJournalKeepsItsFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	log, err := openJournal(path, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	log.record(device.Info{Name: "GPU"}, &measurement{row: "sum", impl: "anywarp", ms: 0.1})
	log.record(device.Info{Name: "GPU"}, &measurement{row: "sum", impl: cub, err: errors.New("not installed")})
	err = log.close()
	got, _ := os.ReadFile(path)
	if want := `{"anywarp_bench":1,"case":"sum","impl":"anywarp","device":"GPU","ms":0.1}` + "\n"; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
