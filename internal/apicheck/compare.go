package main

import (
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// compare returns the changes from one record to another that break programs, and those that do not.
func compare(old, now record, others types.Importer) (broken, added []string, err error) {
	before, after := newChecker(old, others), newChecker(now, others)
	for _, path := range slices.Sorted(maps.Keys(old)) {
		if now[path] == "" {
			broken = append(broken, path+": removed")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		is, err := after.Import(module + path)
		if err != nil {
			return nil, nil, fmt.Errorf("package %s exports something that users cannot name: %w", path, err)
		}
		if old[path] == "" {
			added = append(added, path+": added")
			continue
		}
		was, err := before.Import(module + path)
		if err != nil {
			return nil, nil, fmt.Errorf("the record of package %s does not hold: %w", path, err)
		}
		for _, c := range changes(was, is) {
			if c.Compatible {
				added = append(added, path+"."+c.Message)
			} else {
				broken = append(broken, path+"."+c.Message)
			}
		}
	}
	return broken, added, nil
}

// changes is apidiff's verdict, corrected for generics. Apidiff knows a constraint only by its
// name and methods, and a generic type of another package only by its name. So it passes a
// narrowed union and an array.Expr[int32] that becomes an array.Expr[int64], and it refuses a
// function that comes to take a wider constraint.
func changes(was, is *types.Package) []apidiff.Change {
	all := distinct(apidiff.Changes(was, is).Changes)
	before, after := outlines(was), outlines(is)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old := before[name]
		now, remains := after[name]
		if !remains {
			continue
		}
		reported := slices.IndexFunc(all, func(c apidiff.Change) bool { return strings.HasPrefix(c.Message, name+": changed from") })
		switch lost := old.lostTo(now); {
		case lost != "" && reported < 0:
			all = append(all, apidiff.Change{Message: name + ": " + lost})
		case lost == "" && reported >= 0 && len(old.accepts) > 0 && strings.HasPrefix(old.spelling, "func("):
			all[reported].Compatible = true
		}
	}
	return all
}

// decoration is what apidiff adds to a method's name: (*Array[T]).Sum.
var decoration = regexp.MustCompile(`\[.*\]|[(*)]`)

// distinct keeps one change of each name. Apidiff reports a method again for each use of its generic type.
func distinct(changes []apidiff.Change) (kept []apidiff.Change) {
	seen := map[apidiff.Change]bool{}
	for _, c := range changes {
		name, what, _ := strings.Cut(strings.ReplaceAll(c.Message, module, ""), ": ")
		name = decoration.ReplaceAllString(name, "")
		if key := (apidiff.Change{Message: name, Compatible: c.Compatible}); !seen[key] {
			seen[key] = true
			kept = append(kept, apidiff.Change{Message: name + ": " + what, Compatible: c.Compatible})
		}
	}
	return kept
}
