//go:build thorough

package differential

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/anywarp/anywarp/internal/toolchain"
)

//go:embed oracle/*.py
var scripts embed.FS

// A testCase is all that Python needs to draw a call's arguments, and to know its result.
type testCase struct {
	Seed           uint32
	Element, Index string // NumPy's names for T and I
	Form           string
	Arguments      string
	NumPy          string
}

// A block is elements in row-major order.
type block struct {
	Element string
	Shape   []int
	Data    []byte
}

// An outcome is what came of a call.
type outcome struct {
	Results []block
	Written bool // the one result is all the memory behind dst
	Error   string
}

type request struct {
	Case  testCase
	Judge bool
	outcome
}

type reply struct {
	Arguments []json.RawMessage
	Compared  int    // how many elements agreed
	Mismatch  string // or how they did not
	Broken    string // or Python's traceback
}

type process struct {
	in  *json.Encoder
	out *json.Decoder
}

// An oracle is the idle ones of a Python process for each core.
type oracle chan process

func startOracle(t *testing.T) oracle {
	t.Helper()
	python := os.Getenv("ANYWARP_PYTHON")
	if python == "" {
		python = "python3"
	}
	if output, err := exec.Command(python, "-c", "import numpy.lib.array_utils").CombinedOutput(); err != nil {
		toolchain.Missing(t, fmt.Errorf("%s has no NumPy 2; point ANYWARP_PYTHON at one that has: %w\n%s", python, err, output))
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, scripts); err != nil {
		t.Fatal(err)
	}
	o := make(oracle, min(runtime.GOMAXPROCS(0), 16))
	for range cap(o) {
		cmd := exec.Command(python, filepath.Join(folder, "oracle", "serve.py"))
		cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
		cmd.Stderr = os.Stderr
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
				t.Errorf("%s: %v", python, err)
			}
		})
		o <- process{json.NewEncoder(in), json.NewDecoder(out)}
	}
	o.ask(t, request{Case: testCase{Element: "bool"}}) // so that a script that cannot start fails only once
	return o
}

func (o oracle) ask(t *testing.T, r request) reply {
	t.Helper()
	p := <-o
	defer func() { o <- p }()
	var answer reply
	err := p.in.Encode(r)
	if err == nil {
		err = p.out.Decode(&answer)
	}
	if err == nil && answer.Broken != "" {
		err = errors.New(answer.Broken)
	}
	if err != nil {
		t.Fatalf("the oracle failed on %+v: %v", r.Case, err)
	}
	return answer
}
