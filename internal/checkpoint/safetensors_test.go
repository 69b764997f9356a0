package checkpoint

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/safefile"
)

const expertsPrefix = "model.layers.0.mlp.experts."

// entries are by name, after expertsPrefix.
type entries map[string]safefile.Entry

// folder writes two experts whose weights are zeros, with some entries replaced, or if empty, dropped.
func folder(t *testing.T, changes entries) string {
	all := entries{"model.layers.0.mlp.gate.weight": {Type: "BF16", Shape: []int{2, 4}}}
	for i := range 2 {
		for part, shape := range map[string][]int{"gate": {3, 4}, "up": {3, 4}, "down": {4, 3}} {
			all[fmt.Sprintf("%s%d.%s_proj.weight", expertsPrefix, i, part)] = safefile.Entry{Type: "BF16", Shape: shape}
		}
	}
	for name, e := range changes {
		if all[expertsPrefix+name] = e; e.Type == "" {
			delete(all, expertsPrefix+name)
		}
	}
	size := 0
	for name, e := range all {
		e.Offsets = []int{size, size + 2*e.Shape[0]*e.Shape[1]}
		all[name], size = e, e.Offsets[1]
	}
	text := Must(json.Marshal(all))
	contents := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	return filepath.Dir(Put(t, safefile.UsualFile, append(contents, make([]byte, size)...)))
}

func TestBadSafetensors(t *testing.T) {
	like := func(code string, shape ...int) safefile.Entry { return safefile.Entry{Type: code, Shape: shape} }
	for cause, changes := range map[string]entries{
		`0.up_proj.weight" is missing`:        {"0.up_proj.weight": {}},
		`1.gate_proj.weight" is missing`:      {"1.gate_proj.weight": {}, "1.up_proj.weight": {}, "1.down_proj.weight": {}},
		`2.gate_proj.weight" is missing`:      {"999999999.up_proj.weight": like("BF16", 3, 4)},
		`F8_E4M3"; the supported`:             {"0.up_proj.weight": like("F8_E4M3", 3, 4), "0.up_proj.weight_scale_inv": like("BF16", 1, 1)},
		`unsupported type "safetensors' Q4_0`: {"0.up_proj.weight": like("Q4_0", 3, 32)},
		`1.up_proj.bias" would be ignored`:    {"1.up_proj.bias": like("BF16", 1, 3)},
		`0.up_proj.qweight" would be ignored`: {"0.up_proj.weight": {}, "0.up_proj.qweight": like("I16", 1, 3)},
		`of shape (3, 4) is F16`:              {"1.up_proj.weight": like("F16", 3, 4)},
		`of shape (2, 4) is BF16`:             {"1.up_proj.weight": like("BF16", 2, 4)},
	} {
		_, err := open(t, folder(t, changes)).Experts(0)
		WantError(t, err, cause)
	}
	_, err := Open(t.TempDir())
	wantMissing(t, err, "holds neither")
}

func TestConfig(t *testing.T) {
	dir := folder(t, nil)
	_, err := open(t, dir).ExpertsUsed()
	wantMissing(t, err, "config.json", "num_experts_per_tok")

	with := func(text string) (int, error) {
		Check(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(text), 0o600))
		return open(t, dir).ExpertsUsed()
	}
	if n, err := with("\ufeff{\r\n\t\"num_experts_per_tok\": 2\r\n}\r\n"); n != 2 || err != nil {
		t.Errorf("got %d and %v", n, err)
	}
	for text, cause := range map[string]string{
		`{}`:                            "is missing from",
		`{"num_experts_per_tok": null}`: "is missing from",
		`{"num_experts_per_tok": 0}`:    "is 0",
		`{"num_experts_per_tok": 2.5}`:  "malformed",
		`{`:                             "malformed",
	} {
		_, err := with(text)
		WantError(t, err, "config.json", "num_experts_per_tok", cause)
	}
}
