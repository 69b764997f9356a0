package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/anywarp/anywarp/device"
)

// A journal writes each measurement as it arrives, so that a run that is cut
// short loses none.
type journal struct {
	progress io.Writer
	file     *os.File // nil if no JSON was asked for
	err      error    // the first in writing to it
}

type jsonLine struct {
	Version int     `json:"anywarp_bench"`
	Case    string  `json:"case"`
	Impl    string  `json:"impl"`
	Device  string  `json:"device"`
	MS      float64 `json:"ms"`
}

func openJournal(path string, progress io.Writer) (j *journal, err error) {
	j = &journal{progress: progress}
	if path != "" {
		j.file, err = os.Create(path)
	}
	return j, err
}

func (j *journal) record(d device.Info, m *measurement) {
	_, _ = fmt.Fprintf(j.progress, "%s: %s\n", m.row, m)
	if j.file != nil && j.err == nil && m.err == nil {
		j.err = json.NewEncoder(j.file).Encode(jsonLine{1, m.row, m.impl, d.Name, m.ms})
	}
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	return cmp.Or(j.err, j.file.Close())
}
