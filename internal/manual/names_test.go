package manual

import (
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// A name may follow a package or a value. Those in capitals alone are mostly constants of C.
	goName = regexp.MustCompile(`\b(?:([a-z]\w*)\.([A-Z]\w*)|([A-Z]\w*[a-z]\w*))\b`)
	// A table's column with such a heading holds another library's names.
	foreignColumn = regexp.MustCompile(`^ (NumPy|SciPy|k2|OpenFst)\b`)
	// Only names with a package are checked on these pages, which are about other code than our API.
	foreignPages = []string{
		"docs/contributing.md", "docs/performance.md", "docs/reference/doctor.md", "docs/reference/port.md",
	}
	// Python's constants, a file's name, and tests, which are looked for in the source.
	foreignName = regexp.MustCompile(`^(None|True|TensileLibrary\w*|Test[A-Z]\w*)$`)
)

func TestNamesExist(t *testing.T) {
	api := newAPI(loadLibrary(t))
	for _, page := range readPages(t) {
		report(t, api.check(page))
	}
}

func TestMistakesInNamesAreFound(t *testing.T) {
	expect(t, newAPI(loadLibrary(t)).check(pageOf(t, `'array.Take', 'x.Eval()', 'array.MatMul' and 'Evaluate'
| k2 | Anywarp |
| 'Theirs' | 'Pruning{MaxActive: 1}', 't.Ours()' |`)),
		"docs/page.md:1: package array has no MatMul", "docs/page.md:1: no package has Evaluate", "docs/page.md:3: no package has Ours")
}

// An api is the names that a page may use.
type api struct {
	packages map[string]*types.Scope
	names    map[string]bool // with those of methods and fields
}

func newAPI(l library) api {
	a := api{map[string]*types.Scope{}, map[string]bool{}}
	for _, p := range l {
		a.packages[p.Name()] = p.Scope()
		for _, name := range p.Scope().Names() {
			a.names[name] = true
			a.addMembers(p.Scope().Lookup(name).Type())
		}
	}
	return a
}

func (a api) addMembers(t types.Type) {
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		a.names[method.Obj().Name()] = true
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			a.names[field.Name()] = true
		}
	}
}

func (a api) check(page Page) (mistakes []string) {
	checksAll := !slices.Contains(foreignPages, page.Path)
	for _, line := range withoutForeignColumns(page.Prose) {
		for _, match := range goName.FindAllStringSubmatch(strings.Join(spans(line.Text), " "), -1) {
			qualifier, name := match[1], match[2]+match[3]
			switch scope := a.packages[qualifier]; {
			case scope != nil && scope.Lookup(name) == nil:
				mistakes = append(mistakes, fmt.Sprintf("%s: package %s has no %s", line.Place, qualifier, name))
			case checksAll && !a.names[name] && !foreignName.MatchString(name):
				mistakes = append(mistakes, fmt.Sprintf("%s: no package has %s", line.Place, name))
			}
		}
	}
	return mistakes
}

func withoutForeignColumns(lines []Line) (kept []Line) {
	var headings []string
	for _, line := range lines {
		if !strings.HasPrefix(line.Text, "|") {
			headings, kept = nil, append(kept, line)
			continue
		}
		cells := strings.Split(strings.ReplaceAll(line.Text, `\|`, ""), "|")
		if headings == nil {
			headings = cells
		}
		for i, cell := range cells {
			if i >= len(headings) || !foreignColumn.MatchString(headings[i]) {
				kept = append(kept, Line{line.Place, cell})
			}
		}
	}
	return kept
}

var variableOrTest = regexp.MustCompile(`\bANYWARP_[A-Z_0-9]+|\bTest[A-Z]\w*`)

func TestVariablesAndTestsExist(t *testing.T) {
	var source strings.Builder
	files := os.DirFS(root)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case err != nil || path.Ext(name) != ".go" && path.Ext(name) != ".h":
			return err
		}
		text, err := fs.ReadFile(files, name)
		source.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range readPages(t) {
		for _, line := range page.Code() {
			for _, name := range variableOrTest.FindAllString(line.Text, -1) {
				if !strings.Contains(source.String(), name) {
					t.Errorf("%s: the source has no %s", line.Place, name)
				}
			}
		}
	}
}
