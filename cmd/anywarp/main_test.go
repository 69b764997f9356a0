package main

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	commands := []string{""}
	for _, cmd := range newCommand().Commands() {
		commands = append(commands, cmd.Name())
	}
	for _, name := range commands {
		help, err := run(newCommand(), strings.Fields(name+" --help")...)
		if _, examples, _ := strings.Cut(help, "\nExamples:\n"); err != nil || !strings.Contains(examples, "  anywarp "+name) {
			t.Errorf("anywarp %s --help: error %v, and no example in\n%s", name, err, help)
		}
	}
}

func TestVersion(t *testing.T) {
	got, err := run(newCommand(), "--version")
	if err != nil || !strings.HasPrefix(got, "anywarp version ") || !strings.Contains(got, runtime.Version()) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if script, err := run(newCommand(), "completion", shell); err != nil || !strings.Contains(script, "__complete") {
			t.Errorf("%s: error %v, and the script\n%s", shell, err, script)
		}
	}
	for _, line := range []string{"completion", "completion tcsh", "completion bash zsh"} {
		if script, err := run(newCommand(), strings.Fields(line)...); err == nil || script != "" {
			t.Errorf("%s: error %v, and the script\n%s", line, err, script)
		}
	}
	// The scripts ask __complete, whose answer ends with a colon and a number.
	for typed, want := range map[string]string{
		"completion z":              "zsh",
		"selftest sim":              "sim32 sim64",
		"tune --device op":          "opencl",
		"tune --layout NN,T":        "NN,TN NN,TT",
		"build --arch sm_80,gfx942": "sm_80,gfx942",
		"inspect --for gfx110":      "gfx1100 gfx1101 gfx1102 gfx1103",
	} {
		answer, err := run(newCommand(), strings.Fields("__complete "+typed)...)
		if offered, _, _ := strings.Cut(answer, "\n:"); err != nil || strings.ReplaceAll(offered, "\n", " ") != want {
			t.Errorf("%s: got %q, %v; want %s", typed, answer, err, want)
		}
	}
}

// printers are command lines that print something, and quickly.
var printers = []string{
	"help", "devices", "devices --json", "selftest host --run threads/saxpy",
	"inspect testdata/inspect", "port testdata/port-build", "tune --device host --dry-run --time 1ms 8x8x8",
}

func TestPipesGetPlainText(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	for _, line := range printers {
		output, _ := exec.Command(os.Args[0], strings.Fields(line)...).CombinedOutput() // port's status is 1
		if len(output) == 0 || strings.ContainsAny(string(output), "\x1b\r") || strings.Contains(string(output), "anywarp: ") {
			t.Errorf("%s printed %q", line, output)
		}
	}
}

// Drivers take over signals as they load, so this does not follow from using Go.
func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no SIGPIPE")
	}
	r, w, err := os.Pipe()
	check.OK(t, err)
	check.OK(t, r.Close())
	for _, line := range printers {
		var stderr strings.Builder
		cmd := exec.Command(os.Args[0], strings.Fields(line)...)
		cmd.Stdout, cmd.Stderr = w, &stderr
		if err := cmd.Run(); err == nil || err.Error() != "signal: broken pipe" || strings.Contains(stderr.String(), "pipe") {
			t.Errorf("%s ended with %v, and said %q", line, err, &stderr)
		}
	}
	check.OK(t, w.Close())
}
