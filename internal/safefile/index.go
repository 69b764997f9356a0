package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/anywarp/anywarp/internal/arrayio"
)

// IsIndex goes by the name.
func IsIndex(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// An Index has the names of each shard's tensors, by the shard's path within the folder.
type Index map[string][]string

// ReadIndex opens none of the shards.
func ReadIndex(path string) (Index, error) {
	file, size, err := arrayio.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	if size > MaxJSONBytes {
		return nil, fmt.Errorf("it is %d bytes long, and the limit for an index is %d", size, MaxJSONBytes)
	}

	var shards Index
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	err = readObject(text, func(d *json.Decoder, key string) error {
		if key != "weight_map" {
			return d.Decode(new(json.RawMessage))
		}
		shards = Index{}
		return eachField(d, func(name string) error {
			var shard string
			if err := d.Decode(&shard); err != nil {
				return err
			}
			return shards.add(shard, name)
		})
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("the index is malformed: %w", err)
	case shards == nil:
		return nil, errors.New(`it is not an index of shards: it has no "weight_map"`)
	}
	return shards, nil
}

// add judges a path by its text. Links are the folder's own affair, and in
// Hugging Face's cache every shard is one.
func (x Index) add(shard, name string) error {
	if !filepath.IsLocal(shard) {
		return fmt.Errorf("its shard, %.200q, is not a path within the index's folder", shard)
	}
	shard = filepath.Clean(shard)
	x[shard] = append(x[shard], name)
	return nil
}

// openSharded starts again if a save replaces the set meanwhile, since that
// removes the old shards, and the save after it may use their names.
func openSharded(path string) (*File, error) {
	const attempts = 10
	for range attempts {
		before, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		f, err := openShards(path)
		if after, statErr := os.Stat(path); statErr != nil || unchanged(before, after) {
			return f, err
		}
		if err == nil {
			_ = f.Close() // nothing was written
		}
	}
	return nil, fmt.Errorf("the index was replaced during each of %d attempts to open its shards", attempts)
}

func unchanged(before, after fs.FileInfo) bool {
	return os.SameFile(before, after) && before.ModTime().Equal(after.ModTime())
}

func openShards(path string) (*File, error) {
	shards, err := ReadIndex(path)
	if err != nil {
		return nil, err
	}
	dir, _ := filepath.Split(path)
	f := &File{Path: path, Tensors: map[string]Tensor{}, Metadata: map[string]string{}}
	for _, shard := range slices.Sorted(maps.Keys(shards)) {
		if err := f.addShard(dir+shard, shards[shard]); err != nil {
			_ = f.Close() // nothing was written
			return nil, fmt.Errorf("shard %w", arrayio.About(shard, err))
		}
	}
	return f, nil
}

func (f *File) addShard(path string, names []string) error {
	shard, err := openSingle(path)
	if err != nil {
		return err
	}
	f.files = append(f.files, shard.files...)
	maps.Copy(f.Metadata, shard.Metadata)
	for _, name := range names {
		t, ok := shard.Tensors[name]
		if !ok {
			return fmt.Errorf("it lacks %.200q, which the index puts there", name)
		}
		f.Tensors[name] = t
	}
	return nil
}
