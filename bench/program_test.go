package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/tier"
)

const fakePeerVariable = "ANYWARP_BENCH_FAKE_PEER"

// exitIfFakePeer makes the test binary a program whose peers do as they are named.
func exitIfFakePeer() {
	if os.Getenv(fakePeerVariable) == "" {
		return
	}
	for _, request := range os.Args[1:] {
		fmt.Println("chatter")
		switch request {
		case "sum/absent":
			fmt.Println(request, "not installed: no module")
		case "sum/crash":
			fmt.Fprintln(os.Stderr, "Traceback\nillegal address")
			os.Exit(3)
		default:
			fmt.Println(request, 0.25)
		}
	}
	os.Exit(0)
}

func TestFailingPeerDoesNotStopTheRest(t *testing.T) {
	tier.Slow(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var pending []*measurement
	for _, impl := range []string{"first", "absent", "crash", "last"} {
		pending = append(pending, &measurement{row: "sum", impl: impl})
	}
	var got []string
	fake := program{command: []string{self}, env: []string{fakePeerVariable + "=1"}}
	fake.ask(pending, func(m *measurement) { got = append(got, m.String()) })

	want := []string{
		"first 0.2500 ms",
		"absent: not installed: no module",
		"crash: failed: exit status 3: illegal address",
		"last 0.2500 ms",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRunWithoutPython(t *testing.T) {
	tier.Slow(t)
	o := quick(t)
	o.peers, o.python = true, filepath.Join(t.TempDir(), "python")
	o.jsonPath = filepath.Join(t.TempDir(), "times.json")
	var stdout, stderr strings.Builder
	if err := run(o, &stdout, &stderr); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(stderr.String(), "skipping the GPU rows") {
		t.Errorf("the GPU rows were skipped in silence:\n%s", &stderr)
	}
	lines, err := os.ReadFile(o.jsonPath)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range hostRows {
		if want := row.name + ": " + row.against[0] + ": not installed"; !strings.Contains(stdout.String(), want) {
			t.Errorf("no %q in:\n%s", want, &stdout)
		}
		if want := `"case":"` + row.name + `","impl":"anywarp","device":`; !strings.Contains(string(lines), want) {
			t.Errorf("no %s in:\n%s", want, lines)
		}
	}
}

func TestPeersGetOurGPU(t *testing.T) {
	for visible, want := range map[string]string{"": "1", "3,5": "5", "GPU-a,GPU-b": "GPU-b"} {
		if got := cudaName(device.Info{Filter: "cuda:gpu:1"}, visible); got != want {
			t.Errorf("with %q visible: got %q, want %q", visible, got, want)
		}
	}
}
