package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
)

// TestJSONKeepsItsFields holds each output to a stored sample, in which every field occurs.
// A sample may gain fields. If one has to go or change, that is a new version, with a new sample.
func TestJSONKeepsItsFields(t *testing.T) {
	for line, document := range map[string]any{
		"devices":                           new(inventory),
		"doctor":                            new(doctorDocument),
		"inspect testdata/inspect":          new(inspectDocument),
		"port testdata/port-build":          new(portDocument),
		"selftest host --run threads/saxpy": new(selftestReport),
	} {
		args := strings.Fields(line + " --json")
		t.Run(args[0], func(t *testing.T) {
			output, _ := exec.Command(os.Args[0], args...).Output() // the status may be an answer
			var version int
			if _, err := fmt.Sscanf(string(output), "{\n \"anywarp_"+args[0]+"\": %d,", &version); err != nil {
				t.Fatalf("the output does not start with its version: %v\n%s", err, output)
			}
			strict := json.NewDecoder(strings.NewReader(string(output)))
			strict.DisallowUnknownFields()
			check.OK(t, strict.Decode(document))

			sample, err := os.ReadFile(fmt.Sprintf("testdata/json/%s%d.json", args[0], version))
			check.OK(t, err)
			check.OK(t, json.Unmarshal(sample, document))
			again, err := json.Marshal(document)
			check.OK(t, err)
			kept := leaves(t, again)
			for path, want := range leaves(t, sample) {
				if got := kept[path]; got != want {
					t.Errorf("%s is %#v in the sample, and would now be %#v", path, want, got)
				}
			}
		})
	}
}

// leaves returns the strings, numbers and booleans in a JSON text, by their paths.
func leaves(t *testing.T, text []byte) map[string]any {
	found := map[string]any{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				walk(path+"."+name, field)
			}
		case []any:
			for i, element := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), element)
			}
		default:
			found[path] = value
		}
	}
	var root any
	check.OK(t, json.Unmarshal(text, &root))
	walk("", root)
	return found
}
