// Package python reads a Python environment from its files. It imports nothing, and runs nothing
// that the environment has installed.
package python

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/anywarp/anywarp/internal/doctor/system"
	"github.com/anywarp/anywarp/internal/quote"
)

// An Env is an interpreter and what it can import. A nil *Env stands for no Python: its methods
// find nothing.
type Env struct {
	Exe     string `json:"path"`
	Prefix  string `json:"prefix"`
	Version string `json:"version"` // "3.11.7", or "3.11" if no file tells the rest
	// Path lists the folders of packages, in the order in which imports search them.
	Path []string `json:"sys_path"`
	// Managed says that pip refuses to install here, because the system's package manager does.
	Managed bool `json:"managed,omitempty"`

	stray     string              // a folder of Path that lies beside Exe, though nothing tells Python of it
	metadata  map[string]string   // by normalised name
	modules   map[string]string   // likewise, those that come on Path before any metadata of their name
	cmakeDirs map[string][]string // the folders that hold each of CMake's files, once asked for
}

// Open reads the environment of the interpreter that a user named, by its path, its name on PATH
// or its environment's folder. With no name it is Find for the current folder.
func Open(sys system.System, exe string) (*Env, error) {
	if exe == "" {
		return Find(sys, ".")
	}
	path, err := locate(exe)
	if err != nil {
		return nil, err
	}
	return open(path, true)
}

// Find reads the environment of the interpreter that the user's shell would run. It returns nil
// if there is none. A wrapper script that belongs to the project is not run.
func Find(sys system.System, project string) (*Env, error) {
	names := []string{"python3", "python"}
	if runtime.GOOS == "windows" {
		names = []string{"python"} // python3 opens the Microsoft Store
	}
	for _, name := range names {
		if found := sys.Locate(name); len(found) > 0 {
			return open(found[0], !within(project, found[0]))
		}
	}
	return nil, nil
}

func locate(exe string) (string, error) {
	if isDir(exe) {
		for _, name := range []string{"bin/python3", "bin/python", "Scripts/python.exe", "python.exe"} {
			if path := filepath.Join(exe, name); isFile(path) {
				return path, nil
			}
		}
		return "", fmt.Errorf("%s is a folder with no Python interpreter", exe)
	}
	if isFile(exe) {
		return exe, nil
	}
	return exec.LookPath(exe)
}

func open(exe string, mayRun bool) (*Env, error) {
	exe, err := filepath.Abs(exe)
	if err != nil {
		return nil, err
	}
	env, ok := fromLayout(exe, os.Getenv("PYTHONPATH"))
	if !ok {
		behind, pythonPath, err := behindShim(exe, mayRun)
		if err != nil {
			return nil, err
		}
		if env, ok = fromLayout(behind, pythonPath); !ok {
			return nil, fmt.Errorf("%s has no folder such as lib/python3.12 beside it", behind)
		}
	}
	env.index()
	return env, nil
}

// Pip returns the shell command that runs this environment's pip.
func (e *Env) Pip(args ...string) string {
	exe := "python3"
	if e != nil {
		exe = e.Exe
	}
	return quote.Command(append([]string{exe, "-m", "pip"}, args...)...)
}

// within reports whether path lies in dir, by its name or where its links lead.
func within(dir, path string) bool {
	if dir == "" {
		return false
	}
	dir = resolve(dir) + string(filepath.Separator)
	return strings.HasPrefix(resolve(path), dir) || strings.HasPrefix(resolve(filepath.Dir(path))+string(filepath.Separator), dir)
}

func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// glob matches pattern under dir, whose own name may hold a pattern's special characters.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}
