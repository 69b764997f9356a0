package sdk

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
)

// Variable names the environment variable that lists SDK roots to try first.
const Variable = "ANYWARP_SDK"

// ViaWheel is how a root within site-packages is said to have been found.
const ViaWheel = "a Python wheel"

// A place is somewhere to look.
type place struct {
	root string // "" for the system's own search path
	via  string // how we came to it
	// chosen says that the user pointed here, so what is found must be used.
	chosen bool
}

// subfolders of a root hold libraries and programs, in one layout or another.
var subfolders = []string{"", "lib", "lib64", "hip/lib", "bin", "bin/x64", "Library/bin", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}

// Roots yields each folder that may hold the kit, in order, with how we came to it. "" stands
// for the system's own search path. Fixed folders are taken to lie under top, unless it is "".
func (k *Kit) Roots(top string) iter.Seq2[string, string] {
	return func(yield func(root, via string) bool) {
		for p := range k.places(top) {
			if !yield(p.root, p.via) {
				return
			}
		}
	}
}

// places yields where a kit may be, in order. It reads the disk only as far as it is asked.
func (k *Kit) places(top string) iter.Seq[place] {
	return func(yield func(place) bool) {
		all := func(roots []string, via string, chosen bool) bool {
			return !slices.ContainsFunc(roots, func(root string) bool { return !yield(place{root, via, chosen}) })
		}
		for _, name := range slices.Concat([]string{Variable}, k.Variables) {
			if !all(paths(name), name, true) {
				return
			}
		}
		_ = all(paths("CONDA_PREFIX"), "CONDA_PREFIX", false) &&
			all(k.wheelRoots(top), ViaWheel, false) &&
			yield(place{}) &&
			all(matches(top, k.folders...), "a usual folder", false)
	}
}

// paths returns the folders that a variable lists. Quotes and spaces often come
// along when a value is pasted.
func paths(variable string) []string {
	var folders []string
	for _, folder := range filepath.SplitList(os.Getenv(variable)) {
		if folder = strings.Trim(folder, " \t\r\n\"'"); folder != "" {
			if absolute, err := filepath.Abs(folder); err == nil {
				folder = absolute
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

// wheelRoots finds site-packages by its layout, since running Python is slow.
func (k *Kit) wheelRoots(top string) []string {
	if k.wheels == nil {
		return nil
	}
	prefixes := slices.Concat(paths("VIRTUAL_ENV"), paths("CONDA_PREFIX"))
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	sites := paths("PYTHONPATH")
	for _, prefix := range append(prefixes, byPlatform([]string{filepath.Join(top, "/usr/local")}, nil)...) {
		sites = append(sites, matches(prefix, "lib/python3*/site-packages", "lib/python3*/dist-packages", "Lib/site-packages")...)
	}
	var roots []string
	for _, site := range sites {
		roots = append(roots, matches(site, k.wheels...)...)
	}
	return roots
}

// patternSigns keeps a folder's own name from being read as a pattern.
var patternSigns = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// matches returns what exists of each pattern within dir, newest version first.
// An absolute pattern with no wildcard is returned regardless, to be named in a failure.
func matches(dir string, patterns ...string) []string {
	var all []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(filepath.Join(patternSigns.Replace(dir), pattern))
		if found == nil && dir == "" && !strings.Contains(pattern, "*") {
			found = []string{pattern}
		}
		slices.SortFunc(found, func(a, b string) int { return cmp.Or(slices.Compare(version(b), version(a)), cmp.Compare(a, b)) })
		all = append(all, found...)
	}
	return all
}

// Within returns what exists of each pattern in a folder, newest version first.
func Within(dir string, patterns ...string) []string { return matches(dir, patterns...) }

var digits = lazy.Regexp(`\d+`)

func version(path string) []int {
	var numbers []int
	for _, text := range digits().FindAllString(path, -1) {
		n, _ := strconv.Atoi(text)
		numbers = append(numbers, n)
	}
	return numbers
}
