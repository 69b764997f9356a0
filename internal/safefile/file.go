// Package safefile reads what .safetensors files, single or sharded, say of their tensors.
package safefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/anywarp/anywarp/internal/arrayio"
)

// What a model's folder calls its weights.
const (
	UsualFile  = "model.safetensors"
	UsualIndex = "model.safetensors.index.json"
)

// A File is an open file, or an index with all its shards.
type File struct {
	Path     string
	Tensors  map[string]Tensor
	Metadata map[string]string
	files    []*os.File
}

// Open reads and checks the description of every tensor in a file or an index.
func Open(path string) (*File, error) {
	if IsIndex(path) {
		return openSharded(path)
	}
	return openSingle(path)
}

// Close closes the file, or all the shards.
func (f *File) Close() (err error) {
	for _, file := range f.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Find returns the path itself, or if that is a folder, the usual file or index in it.
func Find(path string) (string, error) {
	if !IsFolder(path) {
		return path, nil
	}
	file, Index := InFolder(path, UsualFile), InFolder(path, UsualIndex)
	switch hasFile, hasIndex := Exists(file), Exists(Index); {
	case hasFile && hasIndex:
		return "", fmt.Errorf("the folder holds both %s and %s; open one by name", UsualFile, UsualIndex)
	case hasFile:
		return file, nil
	case hasIndex:
		return Index, nil
	}
	return "", fmt.Errorf("the folder holds neither %s nor %s: %w", UsualFile, UsualIndex, os.ErrNotExist)
}

// IsFolder follows links.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// InFolder is not filepath.Join, which would cancel ".." against a link.
func InFolder(dir, name string) string {
	if os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}

// Exists counts a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func openSingle(path string) (*File, error) {
	file, size, err := arrayio.Open(path)
	if err != nil {
		return nil, err
	}
	tensors, metadata, err := ReadHeader(file, size)
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	f := &File{Path: path, files: []*os.File{file}, Tensors: map[string]Tensor{}, Metadata: metadata}
	for _, t := range tensors {
		f.Tensors[t.name] = t
	}
	return f, nil
}
