// Package source keeps the Go files that packages register as device code.
//
// It only remembers them: nothing is parsed until a kernel needs compiling, so
// registering adds nothing to a program's start.
package source

import (
	"io/fs"
	"net/url"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// A Set is the files of one registration.
type Set struct {
	Path    string // import path of the package that registered them
	Dir     string // its directory, as stack traces spell it
	Files   fs.FS
	Trusted bool // only the simulator checks its indexes and divisions
	Rare    bool // few programs need it, so it is not loaded ahead of time
	Chosen  bool // the build constraints of another program have been applied
}

var (
	mu   sync.Mutex
	sets []Set
)

// RegisterTrusted registers the calling package's files as device code that
// is known to stay in bounds.
func RegisterTrusted(files fs.FS) { register(Set{Files: files, Trusted: true}, 0) }

// RegisterRare is RegisterTrusted for code that few programs need.
func RegisterRare(files fs.FS) { register(Set{Files: files, Trusted: true, Rare: true}, 0) }

// RegisterChecked registers the calling package's files as device code that
// keeps its checks on every device, as a user's does.
func RegisterChecked(files fs.FS) { register(Set{Files: files}, 0) }

// RegisterForCaller registers files for the package that called the caller.
func RegisterForCaller(files fs.FS) { register(Set{Files: files}, 1) }

func register(set Set, intermediaries int) {
	skip := 3 + intermediaries // runtime.Callers, register, and its exported wrapper
	var pcs [1]uintptr
	runtime.Callers(skip, pcs[:])
	frame, _ := runtime.CallersFrames(pcs[:]).Next()
	set.Path, _ = SplitSymbol(frame.Function)
	set.Dir = path.Dir(frame.File)
	Add(set)
}

// Add registers a set as it stands.
func Add(s Set) {
	mu.Lock()
	defer mu.Unlock()
	sets = append(sets, s)
}

// Sets returns every registration so far, oldest first.
func Sets() []Set {
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(sets)
}

// Subdir returns the directory of s.Files that would hold the package with the
// given import path, if that is s's own package or one below it.
func (s Set) Subdir(importPath string) (string, bool) {
	if importPath == s.Path {
		return ".", true
	}
	return strings.CutPrefix(importPath, s.root()+"/")
}

// ImportPath returns the import path of the package in dir, if that is s's own
// directory or one below it.
func (s Set) ImportPath(dir string) (string, bool) {
	if dir == s.Dir {
		return s.Path, true
	}
	below, ok := strings.CutPrefix(dir, s.Dir+"/")
	return s.root() + "/" + below, ok
}

// root returns the import path of s.Dir, which a program's symbols call "main".
func (s Set) root() string {
	if s.Path == "main" {
		if info, ok := debug.ReadBuildInfo(); ok {
			return info.Path
		}
	}
	return s.Path
}

// SplitSymbol splits a function's run-time name, such as "a.com/b.F.func1",
// into an import path and the rest, less the mark of a generic function.
func SplitSymbol(symbol string) (importPath, name string) {
	symbol = strings.ReplaceAll(symbol, "[...]", "")
	last := strings.LastIndexByte(symbol, '/') + 1
	base, name, _ := strings.Cut(symbol[last:], ".")
	importPath = symbol[:last] + base
	// The linker escapes the dots in a path's last element.
	if plain, err := url.PathUnescape(importPath); err == nil {
		importPath = plain
	}
	return importPath, name
}
