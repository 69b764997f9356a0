package safetensors

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/atomicfile"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/safefile"
)

// SaveSharded is [Save] to several files, each with the metadata and at most
// shardBytes of elements, or else a single array. The path is that of the index,
// whose name ends in ".json", or of a folder, for model.safetensors.index.json.
//
// The shards go beside the index, as model-00001-of-00003.safetensors and so on,
// or as model.2-00001-of-00003.safetensors if those names are taken. Replacing the
// index then switches to them in one step, and the old shards are removed. So a
// failure leaves the old set whole, and the disk needs room for both.
func SaveSharded(path string, arrays map[string]array.Any, metadata map[string]string, shardBytes int64) error {
	if safefile.IsFolder(path) {
		path = safefile.InFolder(path, safefile.UsualIndex)
	}
	all, err := collect(arrays, metadata)
	switch {
	case err != nil:
	case !safefile.IsIndex(path):
		err = fmt.Errorf("the path must be a folder, or an index such as %s", safefile.UsualIndex)
	case shardBytes <= 0:
		err = fmt.Errorf("a shard cannot be limited to %d bytes", shardBytes)
	default:
		err = replaceSet(path, divide(all, shardBytes), metadata)
	}
	return arrayio.Failure("safetensors: save "+path, err)
}

// divide fills one shard after another.
func divide(arrays []arrayio.Named, limit int64) (shards [][]arrayio.Named) {
	var used int64
	for _, x := range arrays {
		size := int64(sizeOf(x))
		if len(shards) == 0 || size > limit-used {
			shards, used = append(shards, nil), 0
		}
		shards[len(shards)-1] = append(shards[len(shards)-1], x)
		used += size
	}
	return shards
}

func replaceSet(path string, shards [][]arrayio.Named, metadata map[string]string) error {
	set := setOf(path)
	old, _ := safefile.ReadIndex(path) // one that cannot be read has no shards to remove
	like, _ := os.Stat(path)
	names := set.freeNames(len(shards), old)

	var written []string
	err := atomicfile.Replace(path, func(w io.Writer) error {
		for i, shard := range shards {
			if err := atomicfile.Create(set.dir+names[i], like, func(w io.Writer) error { return write(w, shard, metadata) }); err != nil {
				return err
			}
			written = append(written, names[i])
		}
		atomicfile.SyncNames(set.dir)
		return writeIndex(w, names, shards)
	})
	if err != nil {
		set.remove(written...)
		return err
	}
	atomicfile.SyncNames(set.dir)
	for name := range old {
		if set.owns(name) {
			set.remove(name)
		}
	}
	return nil
}

func writeIndex(w io.Writer, names []string, shards [][]arrayio.Named) error {
	total, weights := 0, map[string]string{}
	for i, shard := range shards {
		for _, x := range shard {
			total, weights[x.Name] = total+sizeOf(x), names[i]
		}
	}
	e := newEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(map[string]any{"metadata": map[string]int{"total_size": total}, "weight_map": weights})
}

// A shardSet is the files that are named after one index.
type shardSet struct{ dir, stem string }

func setOf(indexPath string) shardSet {
	dir, name := filepath.Split(indexPath)
	for _, suffix := range []string{filepath.Ext(name), ".index", ".safetensors"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return shardSet{dir, name}
}

// freeNames returns names for n shards, which neither a file nor the old index has.
func (s shardSet) freeNames(n int, old safefile.Index) []string {
	names := make([]string, n)
	for generation, stem := 2, s.stem; ; generation++ {
		for i := range names {
			names[i] = fmt.Sprintf("%s-%05d-of-%05d.safetensors", stem, i+1, n)
		}
		if !slices.ContainsFunc(names, func(name string) bool { return old[name] != nil || safefile.Exists(s.dir+name) }) {
			return names
		}
		stem = fmt.Sprintf("%s.%d", s.stem, generation)
	}
}

var shardSuffix = lazy.Regexp(`^(\.\d+)?-\d+-of-\d+\.safetensors$`)

// owns reports whether freeNames could have given a name. An index may also list
// files that serve other ends, and those must outlive it.
func (s shardSet) owns(name string) bool {
	suffix, ok := strings.CutPrefix(name, s.stem)
	return ok && shardSuffix().MatchString(suffix)
}

func (s shardSet) remove(names ...string) {
	for _, name := range names {
		_ = os.Remove(s.dir + name) // no index lists it, so it can only waste space
	}
}
