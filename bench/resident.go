package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/moe"
)

// residentVariable turns this program into one that only runs a model on the
// host. Its value is the tokens in a prefill, a space, and the model's path.
const residentVariable = "ANYWARP_BENCH_RESIDENT"

// residentRemark compares all the memory of such a process with its weights.
func residentRemark(f modelFile, tokens int) (string, error) {
	if runtime.GOOS != "linux" {
		return "resident memory is measured only on Linux", nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), fmt.Sprint(residentVariable, "=", tokens, " ", f.path))
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("measuring resident memory: %w: %s", err, output)
	}
	var peak float64
	if _, err := fmt.Sscanf(string(output), "%f kB", &peak); err != nil {
		return "", fmt.Errorf("measuring resident memory: %w", err)
	}
	peak *= 1024
	weights := float64(f.layers * len(f.experts) * f.experts[0].Bytes())
	return fmt.Sprintf("a process that prefills and decodes peaks at %.3f times its %.0f MB of weights, or %.0f MB more %s",
		peak/weights, weights/1e6, (peak-weights)/1e6, against(residentBar, peak <= residentBar*weights)), nil
}

// exitIfResident runs a model, prints the peak of resident memory and exits, if
// that is what the process was started for.
func exitIfResident() {
	tokens, path, ok := strings.Cut(os.Getenv(residentVariable), " ")
	if !ok {
		return
	}
	n, err := strconv.Atoi(tokens)
	if err == nil {
		err = exercise(path, n)
	}
	var status []byte
	if err == nil {
		status, err = os.ReadFile("/proc/self/status")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Println(strings.TrimSpace(peak))
	os.Exit(0)
}

// exercise prefills and decodes with every layer, and leaves them all open.
func exercise(path string, tokens int) error {
	q, err := device.Open("host")
	if err != nil {
		return err
	}
	model, err := moe.Open(path)
	if err != nil {
		return err
	}
	used, err := model.ExpertsUsed()
	if err != nil {
		return err
	}
	var passes []routed
	for _, index := range model.Layers() {
		l, err := model.Layer(q, index)
		if err != nil {
			return err
		}
		if passes == nil {
			m := mixture{hidden: l.Hidden(), experts: l.Experts(), used: used, layers: 1, tokens: tokens}
			passes = []routed{upload(q, m.prefill()), upload(q, m.decode())}
		}
		for _, all := range passes {
			for i := range all.x.Shape()[0] {
				in := all.call(i)
				y, err := l.Apply(in.x, in.ids, in.weights)
				if err != nil {
					return err
				}
				y.Free()
			}
		}
	}
	return q.Wait()
}
