package checkpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/anywarp/anywarp/internal/safefile"
	"github.com/anywarp/anywarp/internal/textfile"
)

func (f *File) openSafetensors(path string) error {
	found, err := safefile.Find(path)
	if err != nil {
		return fmt.Errorf("%w (a GGUF file is opened by its own name)", err)
	}
	opened, err := safefile.Open(found)
	if err != nil {
		return err
	}
	defer opened.Close() //nolint:errcheck // nothing was written

	// A shard is mapped as far as its last tensor, which is known to be within it.
	ends := map[io.ReaderAt]int64{}
	for _, t := range opened.Tensors {
		shard, start, size := t.Elements().Outer()
		ends[shard] = max(ends[shard], start+size)
	}
	mappings := map[io.ReaderAt][]byte{}
	for shard, end := range ends {
		if mappings[shard], err = f.addMapping(shard.(*os.File), end); err != nil {
			return err
		}
	}
	for name, t := range opened.Tensors {
		shard, start, size := t.Elements().Outer()
		typeName := t.Type
		if t.Header().Type.Size() == 0 {
			typeName = "safetensors' " + t.Type // its size is unchecked, so it must not pass for one of ggml's
		}
		f.tensors[name] = tensor{name, typeName, t.Shape, mappings[shard][start : start+size : start+size]}
	}

	dir, _ := filepath.Split(found)
	f.expertsUsed, f.expertsUsedErr = readExpertsUsed(dir + "config.json")
	return nil
}

func readExpertsUsed(path string) (int, error) {
	const key, maxBytes = "num_experts_per_tok", 16 << 20
	type settings struct {
		Used *int64 `json:"num_experts_per_tok"`
	}
	var config struct {
		settings
		Text settings `json:"text_config"` // in a model that sees, too
	}
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return 0, fmt.Errorf("looking for %s: %w", key, err)
	}
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		return 0, fmt.Errorf("looking for %s: %s is malformed: %w", key, path, err)
	}
	used := cmp.Or(config.Used, config.Text.Used)
	if used == nil {
		return 0, fmt.Errorf("%s is missing from %s", key, path)
	}
	return checkExpertsUsed(*used, key+" in "+path)
}
