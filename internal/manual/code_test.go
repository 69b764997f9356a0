package manual

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestGoBlocksCompile(t *testing.T) {
	for _, page := range readPages(t) {
		report(t, compile(t, page))
	}
}

func TestMistakesInGoAreFound(t *testing.T) {
	expect(t, compile(t, pageOf(t, `# Page
'''go
func half(v float32) float32 { return v / 2 }
'''
'''go
unused := array.Map(half, x)
err = x.Renamed()
array.Sqrt(indexes)
'''`)), "docs/page.md:7: x.Renamed undefined", "docs/page.md:8: int64 does not satisfy")
	expect(t, compile(t, pageOf(t, "'''go\npackage main\n\nfunc main() { println(n) }\n'''")), "docs/page.md:4: undefined: n")
}

// compile type-checks a page's Go. A block that starts with a package clause
// stands alone. The others are declarations or statements, which see the
// prelude and the page's declarations, and need not use what they declare.
func compile(t *testing.T, page Page) (mistakes []string) {
	prelude, err := os.ReadFile(preludePath)
	if err != nil {
		t.Fatal(err)
	}
	fragments := string(prelude)
	for _, block := range page.Blocks {
		if block.Language != "go" {
			continue
		}
		code := fmt.Sprintf("//line %s\n%s", block.Lines[0].Place, block.Text())
		if strings.HasPrefix(block.Text(), "package ") {
			mistakes = append(mistakes, typeCheck(t, code)...)
		} else if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+code, 0); err == nil {
			fragments += code
		} else {
			fragments += "func _() {\n" + code + "}\n"
		}
	}
	for _, mistake := range typeCheck(t, fragments) {
		if !unused.MatchString(mistake) {
			mistakes = append(mistakes, mistake)
		}
	}
	return mistakes
}

var unused = regexp.MustCompile(`(declared|imported( as \w+)?) and not used`)

func typeCheck(t *testing.T, source string) (mistakes []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return []string{err.Error()}
	}
	config := types.Config{Importer: loadLibrary(t), Error: func(err error) { mistakes = append(mistakes, err.Error()) }}
	_, _ = config.Check(file.Name.Name, files, []*ast.File{file}, nil) // its error is the first of the mistakes
	return mistakes
}
