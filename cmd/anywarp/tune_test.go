package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/prebuilt"
)

// A watcher calls a function after each write.
type watcher struct {
	strings.Builder
	written func()
}

func (w *watcher) WriteString(text string) (int, error) {
	defer w.written()
	return w.Builder.WriteString(text)
}

func runTune(t *testing.T, interrupted bool, args ...string) (string, error) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out := watcher{written: func() {
		if interrupted {
			interrupt()
		}
	}}
	cmd := newCommand()
	cmd.SetOut(&out)
	cmd.SetErr(new(strings.Builder))
	cmd.SetArgs(append([]string{"tune", "--device", "host", "--time", "1us"}, args...))
	err := cmd.ExecuteContext(ctx)
	return out.String(), err
}

func useTuning(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "tuning.json")
	t.Setenv(gemm.TuningVariable, path)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTuneAddsToTheFile(t *testing.T) {
	const other = `{"arch":"gfx942","type":"int8","layout":"NN","batches":1,"rows":1,"columns":2,"depth":3,"plan":"dots"}`
	path := useTuning(t, "\ufeff"+`{"anywarp_tuning": 1, "winners": [`+other+"]}\r\n")
	recording := filepath.Join(t.TempDir(), "run.jsonl")
	line := `{"anywarp_recording":2,"product":{"type":"float64","layout":"TN","batches":1,"rows":9,"columns":7,"depth":5}}`
	if err := os.WriteFile(recording, []byte(line), 0o666); err != nil {
		t.Fatal(err)
	}
	out, err := runTune(t, false, "--type", "bfloat16", "--layout", "nt,TN", "3x16x24x32", recording)
	saved, _ := gemm.ReadTuning(path)
	if err != nil || len(saved) != 4 || !strings.Contains(out, "TFLOP/S") {
		t.Fatalf("got %v, %v\n%s", saved, err, out)
	}
	for i, want := range []string{"int8 NN 1x2x3", "bfloat16 NT 3x16x24x32", "bfloat16 TN 3x16x24x32", "float64 TN 9x7x5"} {
		if got := saved[i].Problem.Spelling().String(); got != want {
			t.Errorf("winner %d is for %s, want %s", i, got, want)
		}
	}
}

func TestInterruptedTuneKeepsWhatIsFinished(t *testing.T) {
	path := useTuning(t, "")
	_, err := runTune(t, true, "8x8x8", "16x16x16")
	if saved, _ := gemm.ReadTuning(path); len(saved) != 1 || err == nil || !strings.Contains(err.Error(), "after 1 of 2") {
		t.Errorf("got %v, %v", saved, err)
	}
}

func TestTuneRefusesBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"needs a shape":            nil,
		"neither a recording nor":  {"64x64"},
		"each must be from 1":      {"0x4x4"},
		"from 1 to 2147483647":     {"99999999999999999999x4x4"},
		"too large for any device": {"2000000000x2000000000x4"},
		`the type is "half"`:       {"--type", "half", "4x4x4"},
		"TF32 is for float32":      {"--type", "int8", "--tf32", "4x4x4"},
		"either batches or groups": {"--groups", "2", "2x4x4x4"},
		`"fast" is not a plan`:     {"--plan", "fast", "4x4x4"},
		"no plan worked":           {"--plan", "vendor", "4x4x4"},
		"must be positive":         {"--time", "0s", "4x4x4"},
	} {
		useTuning(t, "")
		if _, err := runTune(t, false, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
	for text, want := range map[string]string{`{"anywarp_tuning": 2}`: "has format 2", `{"anywarp_tuning": 1, "win`: "damaged"} {
		path := useTuning(t, text)
		out, err := runTune(t, false, "4x4x4")
		if after, _ := os.ReadFile(path); string(after) != text || out != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and %q, and the file holds %q", err, out, after)
		}
	}
}

func TestBuildCarriesItsTargetsWinners(t *testing.T) {
	const problem = `"type":"float32","layout":"NN","batches":1,"rows":8,"columns":8,"depth":8`
	useTuning(t, `{"anywarp_tuning": 1, "winners": [{"arch":"sm_70",`+problem+`,"plan":"tiles-64x64"}, {"arch":"sm_90",`+problem+`,"plan":"dots"}]}`)
	dir := t.TempDir()
	recording := filepath.Join(dir, "run.jsonl")
	lines := `{"anywarp_recording":1,"name":"Plain","sources":{"ptx70":{"symbol":"k","text":".version 6.3\n.target sm_70\n.visible .entry k() {ret;}"}}}
{"anywarp_recording":1,"name":"Warps","needs":1,"sources":{"ptx80":{"symbol":"k","text":"not for sm_70"}}}`
	for _, plan := range []string{"dots", "tiles-64x64"} {
		lines += `{"anywarp_recording":2,"product":{` + problem + `,"plans":["` + plan + `"]}}`
		check.OK(t, os.WriteFile(recording, []byte(lines), 0o666))
		report, progress, err := runBuild("--arch", "sm_70", "-o", dir, recording)
		check.OK(t, err)
		if warned := strings.Contains(progress, "recorded before tiles-64x64 won"); warned != (plan == "dots") || strings.Contains(report, "Warps") {
			t.Errorf("with %s recorded, got:\n%s%s", plan, progress, report)
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "sm_70", prebuilt.IndexName))
	check.OK(t, err)
	index, _, err := prebuilt.ParseIndex(text)
	check.OK(t, err)
	if carried, err := gemm.ParseTuning(index.Tuning); err != nil || len(carried) != 1 || carried[0].Plan.String() != "tiles-64x64" {
		t.Errorf("the build carries %v, %v", carried, err)
	}
}
