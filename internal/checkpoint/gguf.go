package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/anywarp/anywarp/internal/arrayio"
)

// A shardPlace is which of a model's files one is. A file that is not split is 0 of 1.
type shardPlace struct{ index, count int64 }

func (p shardPlace) suffix() string { return fmt.Sprintf("-%05d-of-%05d.gguf", p.index+1, p.count) }

func (g *ggufFile) place() (shardPlace, error) {
	index, indexErr := g.integer("split.no", 0)
	count, countErr := g.integer("split.count", 1)
	if count == 0 { // what merging leaves
		count = 1
	}
	if index < 0 || index >= count || count > math.MaxUint16 {
		return shardPlace{}, fmt.Errorf("it is corrupt: its split.no is %d and its split.count %d", index, count)
	}
	return shardPlace{index, count}, cmp.Or(indexErr, countErr)
}

func (f *File) openGGUF(path string) error {
	given, place, err := f.mapGGUF(path)
	if err != nil {
		return err
	}
	if place.count == 1 {
		f.expertsUsed, f.expertsUsedErr = given.expertsUsed()
		return f.addTensors(given, given)
	}
	stem, ok := strings.CutSuffix(path, place.suffix())
	if !ok {
		return fmt.Errorf("it is shard %d of %d, and the others cannot be found unless its name ends in %s", place.index+1, place.count, place.suffix())
	}

	var first *ggufFile // which has the model's metadata
	for index := range place.count {
		sibling := shardPlace{index, place.count}
		shard, name := given, stem+sibling.suffix()
		if sibling != place {
			shard, err = f.mapShard(name, sibling)
		}
		if err == nil {
			first = cmp.Or(first, shard)
			err = f.addTensors(shard, first)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("shard %q is missing: %w", filepath.Base(name), fs.ErrNotExist)
		} else if err != nil {
			return fmt.Errorf("shard %w", arrayio.About(filepath.Base(name), err))
		}
	}
	f.expertsUsed, f.expertsUsedErr = first.expertsUsed()

	found := int64(len(f.tensors))
	claimed, err := first.integer("split.tensors.count", found)
	if err == nil && claimed != found {
		err = fmt.Errorf("its shards hold %d tensors, and the first claims %d: some are missing, or the shards are of different models", found, claimed)
	}
	return err
}

func (f *File) mapGGUF(path string) (*ggufFile, shardPlace, error) {
	file, size, err := arrayio.Open(path)
	if err != nil {
		return nil, shardPlace{}, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	contents, err := f.addMapping(file, size)
	if err != nil {
		return nil, shardPlace{}, err
	}
	g, err := parseGGUF(contents)
	if err != nil {
		return nil, shardPlace{}, err
	}
	Evict(contents[:g.headerEnd]) // a vocabulary is megabytes
	place, err := g.place()
	return g, place, err
}

func (f *File) mapShard(path string, want shardPlace) (*ggufFile, error) {
	g, place, err := f.mapGGUF(path)
	if err == nil && place != want {
		err = fmt.Errorf("it says that it is shard %d of %d", place.index+1, place.count)
	}
	return g, err
}

func (f *File) addTensors(g, first *ggufFile) error {
	alignment, err := g.alignment(first)
	if err != nil {
		return err
	}
	tensors, err := g.tensors(alignment)
	for _, t := range tensors {
		if _, ok := f.tensors[t.name]; ok {
			return fmt.Errorf("the tensor %.200q is in another shard too", t.name)
		}
		f.tensors[t.name] = t
	}
	return err
}

func (g *ggufFile) expertsUsed() (int, error) {
	architecture, ok := g.metadata["general.architecture"].(string)
	if !ok {
		return 0, errors.New("general.architecture is missing from the metadata, so its expert_used_count cannot be found")
	}
	key := architecture + ".expert_used_count"
	if _, ok := g.metadata[key]; !ok {
		return 0, fmt.Errorf("%.200q is missing from the metadata", key)
	}
	n, err := g.integer(key, 0)
	if err != nil {
		return 0, err
	}
	return checkExpertsUsed(n, fmt.Sprintf("%.200q", key))
}
