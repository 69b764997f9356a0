package layering

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/anywarp/anywarp/"

type file struct {
	name   string // from the module's root
	syntax *ast.File
}

func (f file) dir() string { return path.Dir(f.name) }

func (f file) imports() (paths []string) {
	for _, spec := range f.syntax.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

// within reports whether a path is one of the places, or lies in one.
func within(name string, places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(name+"/", place+"/") })
}

// library returns the files that a user's program may be built from, on any platform.
func library(t *testing.T) []file {
	files, err := parsed()
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

var parsed = sync.OnceValues(func() (files []file, _ error) {
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "gen"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || layerOf(path.Dir(name)) == tools:
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		files = append(files, file{name, syntax})
		return err
	})
	return files, err
})
