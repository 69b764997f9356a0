package gemm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
)

const (
	// TuningVariable names the environment variable that holds the tuning file's path, or "off".
	TuningVariable = "ANYWARP_TUNING"
	// tuningVersion is the format of that file. Any new field, type or method raises it.
	tuningVersion = 1
)

// A Winner is the plan that was measured to be fastest for a problem on an architecture.
type Winner struct {
	Arch    string
	Problem Problem // not plain
	Plan    Plan    // of our own
	Vendor  bool    // the vendor's library was faster still, when the problem was plain
}

// A Tuning is a list of winners. Where two are for the same problem and architecture, the later counts.
type Tuning []Winner

// Architecture returns the name under which a device's winners are kept.
func Architecture(info *backend.Info) string {
	if info.Abstract || info.Checker {
		return info.Name
	}
	processor, _, _ := strings.Cut(info.Arch, ":")
	return processor
}

// TuningPath returns the user's tuning file, which need not exist, or "" if there is to be none.
func TuningPath() string {
	switch path := os.Getenv(TuningVariable); strings.ToLower(strings.TrimSpace(path)) {
	case "off":
		return ""
	case "":
		// Measurements take time to redo, so they are not kept with the cache.
		if dir, err := os.UserConfigDir(); err == nil {
			return filepath.Join(dir, "anywarp", "tuning.json")
		}
		return ""
	default:
		return path
	}
}

// UserTuning reads the file at TuningPath. A service's home may be /dev/null or another
// user's, so a default path that cannot be reached counts as having no file.
func UserTuning() (Tuning, error) {
	path := TuningPath()
	if _, err := os.Stat(path); err != nil && strings.TrimSpace(os.Getenv(TuningVariable)) == "" {
		return nil, nil //nolint:nilerr // as above
	}
	return ReadTuning(path)
}

// ReadTuning reads a tuning file. One that does not exist, as "" does not, is empty.
func ReadTuning(path string) (Tuning, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var t Tuning
	if err == nil {
		t, err = ParseTuning(text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the tuning file %s: %w; mend or remove it, or set %s to another file or to off", path, err, TuningVariable)
	}
	return t, nil
}

type storedWinner struct {
	Arch string `json:"arch"`
	Spelling
	Plan   string `json:"plan"`
	Vendor bool   `json:"vendor,omitempty"`
}

// ParseTuning reads what Text writes. It refuses whatever it does not understand, which saving again would lose.
func ParseTuning(text []byte) (Tuning, error) {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return nil, errors.New("it is in UTF-16, and must be in UTF-8")
	}
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var file struct {
		Version int            `json:"anywarp_tuning"`
		Winners []storedWinner `json:"winners"`
	}
	// A field of the wrong type leaves the others read, so a later format is still known for one.
	err := json.Unmarshal(text, &file)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken:
		return nil, fmt.Errorf("it is damaged at line %d: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	case file.Version > tuningVersion:
		return nil, fmt.Errorf("it has format %d, and this version of Anywarp reads up to %d", file.Version, tuningVersion)
	case file.Version < 1:
		return nil, errors.New(`it lacks "anywarp_tuning": 1, with which anywarp tune starts its files`)
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&file); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	t := make(Tuning, len(file.Winners))
	for i, stored := range file.Winners {
		if t[i], err = stored.winner(); err != nil {
			return nil, fmt.Errorf("winner %d: %w", i+1, err)
		}
	}
	return t, nil
}

func (s storedWinner) winner() (Winner, error) {
	problem, badProblem := s.Problem()
	plan, badPlan := Parse(s.Plan)
	switch {
	case s.Arch == "":
		return Winner{}, errors.New(`it has no "arch"`)
	case plan.Method == Vendor:
		return Winner{}, errors.New(`its plan must be one of Anywarp's own; "vendor": true prefers the library`)
	}
	return Winner{s.Arch, problem, plan, s.Vendor}, cmp.Or(badProblem, badPlan)
}

// Text returns a tuning file, with a line for each winner that counts.
func (t Tuning) Text() []byte {
	var lines []string
	for _, w := range t.distinct() {
		line, _ := json.Marshal(storedWinner{w.Arch, w.Problem.Spelling(), w.Plan.String(), w.Vendor}) // strings and numbers always encode
		lines = append(lines, "\n  "+string(line))
	}
	return fmt.Appendf(nil, "{\"anywarp_tuning\": %d, \"winners\": [%s\n]}\n", tuningVersion, strings.Join(lines, ","))
}

// distinct returns the winners that count. One that replaces another takes its place.
func (t Tuning) distinct() (kept Tuning) {
	places := map[Winner]int{}
	for _, w := range t {
		subject := Winner{Arch: w.Arch, Problem: w.Problem}
		if i, seen := places[subject]; seen {
			kept[i] = w
		} else {
			places[subject], kept = len(kept), append(kept, w)
		}
	}
	return kept
}

// For returns the winners for one architecture.
func (t Tuning) For(arch string) Tuning {
	return slices.DeleteFunc(slices.Clone(t), func(w Winner) bool { return w.Arch != arch })
}
