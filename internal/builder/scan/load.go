package scan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/tools/go/packages"

	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/source"
)

// load type-checks the packages that may use kernels, among those named and all
// that they import. It also returns the module that Anywarp comes from.
func load(flags, patterns []string) ([]*packages.Package, *packages.Module, error) {
	const outline = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedModule
	roots, err := loadAll(&packages.Config{BuildFlags: flags, Mode: outline | packages.NeedDeps}, patterns)
	if err != nil {
		return nil, nil, err
	}
	var (
		anywarp *packages.Module
		paths   []string
		isUser  = map[*packages.Package]bool{}
	)
	for p := range packages.Postorder(roots) {
		for _, imported := range p.Imports {
			isUser[p] = isUser[p] || isUser[imported] || imported.PkgPath == kernelPath || imported.PkgPath == arrayPath
		}
		if p.PkgPath == kernelPath || p.PkgPath == arrayPath {
			anywarp = p.Module
		}
		if isUser[p] && p.PkgPath == "command-line-arguments" {
			paths = p.GoFiles // the go command takes files or packages, and not both
		} else if isUser[p] && !slices.Contains([]string{npyPath, raggedPath, fsaPath, moePath, tryPath, typedPath}, p.PkgPath) {
			paths = append(paths, p.PkgPath)
		}
	}
	if paths == nil {
		return nil, nil, fmt.Errorf("nothing in %s imports Anywarp's package kernel or array", strings.Join(patterns, " "))
	}
	users, err := loadAll(&packages.Config{BuildFlags: flags, Mode: outline | packages.LoadSyntax | packages.NeedEmbedFiles}, paths)
	return users, anywarp, err
}

func loadAll(config *packages.Config, patterns []string) ([]*packages.Package, error) {
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("reading packages needs the go command, and a module: %w", err)
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	}
	var problems []error
	for p := range packages.Postorder(loaded) {
		for _, problem := range p.Errors[:min(len(p.Errors), 1)] { // the rest often repeat it
			problems = append(problems, errors.New(strings.TrimPrefix(problem.Error(), "-: ")))
		}
	}
	return loaded, errors.Join(problems...)
}

// pretendFilled returns flags under which the go command sees a file in dir, if
// it has none. A program that embeds its build could otherwise never get its first.
func pretendFilled(dir string) (flags []string, discard func(), err error) {
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return nil, func() {}, nil
	}
	overlay, err := os.CreateTemp("", "anywarp-overlay-*.json")
	if err != nil {
		return nil, nil, err
	}
	discard = func() { _ = os.Remove(overlay.Name()) } // the system clears what is left
	replace := map[string]string{filepath.Join(dir, "placeholder"): overlay.Name()}
	if err := cmp.Or(json.NewEncoder(overlay).Encode(map[string]any{"Replace": replace}), overlay.Close()); err != nil {
		discard()
		return nil, nil, err
	}
	return []string{"-overlay=" + overlay.Name()}, discard, nil
}

// deviceContext returns the constraints that the program's own kernel compiler will apply.
func deviceContext(flags []string) (*build.Context, error) {
	const fields = `{{with context}}{{.GOOS}};{{.GOARCH}};{{.CgoEnabled}};{{join .BuildTags ","}};{{join .ToolTags ","}};{{join .ReleaseTags ","}}{{end}}`
	list := exec.Command("go", slices.Concat([]string{"list", "-f", fields}, flags, []string{"unsafe"})...)
	output, err := list.Output()
	values := strings.Split(string(bytes.TrimSpace(output)), ";")
	if err != nil || len(values) != 6 {
		return nil, errors.Join(fmt.Errorf("go list gave %q for its build constraints", output), err)
	}
	return &build.Context{
		GOOS: values[0], GOARCH: values[1], Compiler: "gc", CgoEnabled: values[2] == "true",
		BuildTags:   append(strings.Split(values[3], ","), loader.DeviceTag),
		ToolTags:    strings.Split(values[4], ","),
		ReleaseTags: strings.Split(values[5], ","),
	}, nil
}

// register does what a package's call of kernel.Register will do.
func register(p *packages.Package, context *build.Context) error {
	if slices.ContainsFunc(source.Sets(), func(s source.Set) bool { return s.Path == p.PkgPath }) {
		return nil // it is part of this command
	}
	names := slices.DeleteFunc(slices.Clone(p.EmbedFiles), func(name string) bool { return filepath.Ext(name) != ".go" })
	if len(names) == 0 {
		names = p.GoFiles // it reads them from the disk
	}
	files := fstest.MapFS{}
	for _, name := range names {
		if built, err := context.MatchFile(filepath.Split(name)); err == nil && !built {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		below, err := filepath.Rel(p.Dir, name)
		if err != nil {
			return err
		}
		files[filepath.ToSlash(below)] = &fstest.MapFile{Data: text}
	}
	source.Add(source.Set{Path: p.PkgPath, Dir: filepath.ToSlash(p.Dir), Files: files, Chosen: true})
	return nil
}
