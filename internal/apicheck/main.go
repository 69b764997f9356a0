// Apicheck holds the module's exported API to its record, in the folder api.
//
//	go run -C internal/apicheck .           # fail unless the record is true and complete
//	go run -C internal/apicheck . -record   # record additions; refuse anything incompatible
//
// The record is Go declarations, so that a diff shows what a change promises. It is
// a module of its own to keep golang.org/x/exp from Anywarp's users.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

const (
	module = "github.com/anywarp/anywarp/"
	root   = "../.."
)

// A record is the declarations of each public package, by its path within the module.
type record map[string]string

func main() {
	write := flag.Bool("record", false, "bring the record up to date, unless a change is incompatible")
	flag.Parse()
	if err := run(*write); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run(write bool) error {
	packages, others, err := load(root)
	if err != nil {
		return err
	}
	now := record{}
	for _, p := range packages {
		if now[strings.TrimPrefix(p.Path(), module)], err = declare(p); err != nil {
			return err
		}
	}
	dir := filepath.Join(root, "api")
	old, err := read(dir)
	if err != nil {
		return err
	}
	broken, added, err := compare(old, now, others)
	switch {
	case err != nil:
		return err
	case len(broken) > 0:
		return fmt.Errorf("these changes would break users' programs:\n\t%s", strings.Join(broken, "\n\t"))
	case write:
		return now.write(dir)
	case !maps.Equal(old, now):
		return fmt.Errorf("the API has changed, and breaks nothing. To support it for good: go run -C internal/apicheck . -record\n\t%s", strings.Join(added, "\n\t"))
	}
	return nil
}

// read takes a missing folder for an empty record.
func read(dir string) (record, error) {
	r, files := record{}, os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if path, ok := strings.CutSuffix(name, ".txt"); ok && err == nil {
			text, err := fs.ReadFile(files, name)
			r[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
			return err
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	return r, err
}

func (r record) write(dir string) error {
	for path, text := range r {
		name := filepath.Join(dir, path+".txt")
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
