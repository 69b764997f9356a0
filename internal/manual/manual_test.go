package manual

import (
	"errors"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	root        = "../.."
	preludePath = "testdata/prelude.go"
)

func readPages(t *testing.T) []Page {
	t.Helper()
	pages, err := Read(root)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// A library is the packages that the prelude imports, by their paths.
type library map[string]*types.Package

func (l library) Import(path string) (*types.Package, error) {
	if p, ok := l[path]; ok {
		return p, nil
	}
	return nil, errors.New(preludePath + " must import it too")
}

func loadLibrary(t *testing.T) library {
	t.Helper()
	l, err := loadOnce()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// The types come from the build cache, so nothing is linked.
var loadOnce = sync.OnceValues(func() (library, error) {
	prelude, err := parser.ParseFile(token.NewFileSet(), preludePath, nil, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, spec := range prelude.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}, paths...)
	if err != nil {
		return nil, err
	}
	l := library{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		// Go's cache of results sees the files that a test touches, and not those that the go command read for it.
		for _, name := range p.GoFiles {
			if _, err := os.Stat(name); err != nil {
				return nil, err
			}
		}
		l[p.PkgPath] = p.Types
	}
	return l, nil
})

// pageOf parses a page that a test has written, with ' for each backquote.
func pageOf(t *testing.T, text string) Page {
	t.Helper()
	page, err := parse("docs/page.md", strings.ReplaceAll(text, "'", "`"))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func report(t *testing.T, mistakes []string) {
	t.Helper()
	for _, mistake := range mistakes {
		t.Error(mistake)
	}
}

// expect checks that a page's mistakes begin as given.
func expect(t *testing.T, mistakes []string, want ...string) {
	t.Helper()
	if len(mistakes) != len(want) {
		t.Fatalf("got %q, want %q", mistakes, want)
	}
	for i, mistake := range mistakes {
		if !strings.HasPrefix(mistake, want[i]) {
			t.Errorf("got %q, want %q", mistake, want[i])
		}
	}
}
