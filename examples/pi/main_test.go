package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/manual"
)

func TestTheREADMEShowsThisProgramAndItsOutput(t *testing.T) {
	pages, err := manual.Read("../..")
	check.OK(t, err)
	program, commands := pages[0].Blocks[0], pages[0].Blocks[1]

	source, err := os.ReadFile("main.go")
	check.OK(t, err)
	if _, code, _ := strings.Cut(strings.ReplaceAll(string(source), "\r\n", "\n"), "\n"); code != program.Text() {
		t.Errorf("%s: the program is not main.go without its first line", program.Lines[0].Place)
	}

	run := commands.Lines[0]
	_, want, _ := strings.Cut(run.Text, "prints: ")
	if got := output(t); got != want+"\n" || !strings.HasPrefix(run.Text, "go run ./examples/pi ") {
		t.Errorf("%s: go run ./examples/pi prints %q", run.Place, got)
	}
}

func output(t *testing.T) string {
	r, w, err := os.Pipe()
	check.OK(t, err)
	stdout := os.Stdout
	os.Stdout = w
	main()
	os.Stdout = stdout
	check.OK(t, w.Close())
	text, err := io.ReadAll(r)
	check.OK(t, err)
	return string(text)
}
