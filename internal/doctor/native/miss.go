package native

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/doctor/cmake"
	"github.com/anywarp/anywarp/internal/doctor/finding"
	"github.com/anywarp/anywarp/internal/doctor/packages"
	"github.com/anywarp/anywarp/internal/quote"
)

// A miss is a search that found nothing fit. It matters only once something requires it.
type miss struct {
	id       string
	what     string // "the library numa"
	problem  string // "is not installed"
	evidence []finding.Evidence
	fix      string
	commands []string
	// unsure, if not empty, says why CMake may find it nonetheless.
	unsure string
}

// subject is the same for the misses that one step mends, such as a package's header and its library.
func (m *miss) subject() string {
	if m.id == "missing-package" && m.commands != nil {
		return m.commands[0]
	}
	return m.what
}

func evidence(call *cmake.Call) finding.Evidence {
	return finding.Evidence{File: call.File, Line: call.Line, Text: brief(call.String())}
}

// brief makes text one line of moderate length.
func brief(text string) string {
	const most = 240
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return text
}

// absent is the miss of something that is nowhere on the machine, by any of its names.
func (c *checker) absent(call *cmake.Call, kind packages.Kind, names ...string) *miss {
	m := &miss{
		id: "missing-package", what: brief(fmt.Sprintf("the %s %s", kind, strings.Join(names, " or "))),
		problem: "is not installed", evidence: []finding.Evidence{evidence(call)},
	}
	best := max(0, slices.IndexFunc(names, func(name string) bool { return packages.Known(kind, name) }))
	m.fix, m.commands = packages.Advice(c.distribution, kind, names[best])
	switch {
	case runtime.GOOS != "linux":
		m.unsure = "only Linux's folders were searched"
	case slices.ContainsFunc(names, c.brings):
		m.unsure = provided
	case slices.ContainsFunc(redirections, func(name string) bool { return len(c.setting(call, name)) > 0 }):
		m.unsure = "a toolchain file or sysroot decides where it looks"
	}
	return m
}

// The commonest reasons to be unsure.
const (
	provided    = "the build provides it" // so likely that it is not worth a note
	toldByPip   = "the Python build may tell it where"
	hintedAway  = "variables send it to folders that were not searched"
	unknownPath = "it also looks in folders that are known only once it runs"
)

// beyondReach is why a search that has unknown folders may succeed. What no distribution packages, and
// the project looks for in a folder of its own working out, it has most likely built or fetched.
func beyondReach(kind packages.Kind, name string, ownFolders []string) string {
	if !cmake.Known(ownFolders...) && !packages.Known(kind, name) {
		return provided
	}
	return unknownPath
}

// redirections are the variables that send every search elsewhere.
var redirections = []string{"CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSROOT", "CMAKE_FIND_ROOT_PATH", "CMAKE_PROJECT_TOP_LEVEL_INCLUDES", "NIXPKGS_CMAKE_PREFIX_PATH"}

// seenAt turns a miss into that of something installed at path.
func (m *miss) seenAt(path string) {
	m.id, m.problem = "not-on-search-path", "is installed where the build does not look"
	m.evidence = append(m.evidence, finding.Evidence{File: path, Text: "it is here"})
}

// misplaced is seenAt for something that CMake finds if variable is value.
func (c *checker) misplaced(m *miss, path, variable, value string) {
	m.seenAt(path)
	define := "-D" + variable + "=" + value
	m.fix, m.commands = fmt.Sprintf("Pass %s to CMake.", quote.Command(define)), nil
	if c.byPip() {
		m.unsure = cmp.Or(m.unsure, toldByPip)
		return
	}
	words := []string{"cmake", "-S", c.Dir, "-B", filepath.Join(c.Dir, "build")}
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		if name != variable {
			words = append(words, "-D"+name+"="+c.Defines[name])
		}
	}
	m.commands = []string{quote.Command(append(words, define)...)}
}
