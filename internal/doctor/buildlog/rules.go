package buildlog

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// A rule is one kind of failure. docs/contributing.md says how to write one.
type rule struct {
	ID       string
	Match    patterns
	Near     patterns // if there are any, one must match a line nearby
	Doubtful bool     // builds often print this and carry on
	Cause    string
	remedy
	Here    []remedy // the first whose values are all known replaces the general one
	Inspect bool     // some binary lacks code for the GPU
}

type remedy struct {
	Fix string
	Run []string
}

// signs tell what part a line plays, whatever the kind of failure. signs.toml explains each.
type signs struct {
	Noise, Warning, Aside, Opener, Progress      patterns
	Fatal, Error, Report, Doubtful               patterns
	Consequence, Herald, Success, Shrug          patterns
	Caught, Traceback, Raised, Handling, Routine patterns
}

// A book holds all that is known about logs.
type book struct {
	signs
	rules []*rule // the first that matches wins
	sieve
}

//go:embed signs.toml rules/*.toml
var files embed.FS

// themes go from the particular to the general, as the rules in each do.
var themes = []string{"amd", "intel", "nvidia", "gpu", "python", "native", "cmake"}

var loadBook = sync.OnceValues(func() (*book, error) {
	b := new(book)
	if err := decode("signs.toml", &b.signs); err != nil {
		return nil, err
	}
	starts := []patterns{b.Aside, b.Fatal, b.Error, b.Report, b.Doubtful, b.Consequence, b.Herald, b.Success, b.Caught, b.Traceback}
	others := []patterns{b.Noise, b.Warning, b.Opener, b.Progress, b.Shrug, b.Handling, b.Routine, b.Raised}
	for _, theme := range themes {
		var file struct{ Rule []*rule }
		if err := decode("rules/"+theme+".toml", &file); err != nil {
			return nil, err
		}
		for _, r := range file.Rule {
			b.rules, starts, others = append(b.rules, r), append(starts, r.Match), append(others, r.Near)
		}
	}
	return b, errors.Join(b.add(true, starts...), b.add(false, others...))
})

func decode(name string, into any) error {
	text, err := files.ReadFile(name)
	if err != nil {
		return err
	}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A match is a rule, or nil, and what it found in a message.
type match struct {
	rule     *rule
	captured map[string]string
	end      int
}

func (b *book) explains(m *message) match {
	return b.recognise(b.sift(m.text), m.nearby())
}

func (b *book) recognise(message *sifted, nearby []line) match {
	for _, r := range b.rules {
		captured, end := message.capture(r.Match)
		if captured == nil {
			continue
		}
		if r.Near == nil {
			return match{r, captured, end}
		}
		for _, l := range nearby {
			if clues, _ := b.sift(l.text).capture(r.Near); clues != nil {
				maps.Copy(captured, clues)
				return match{r, captured, end}
			}
		}
	}
	return match{}
}

// capture returns the named groups of the first pattern that matches, or nil, and where it ends.
func (t *sifted) capture(list patterns) (groups map[string]string, end int) {
	for _, p := range list {
		if !t.may.has(p.index) {
			continue
		}
		if found := p.FindStringSubmatch(t.text); found != nil {
			groups = map[string]string{}
			for i, name := range p.SubexpNames() {
				if name != "" && found[i] != "" {
					groups[name] = found[i]
				}
			}
			return groups, strings.Index(t.text, found[0]) + len(found[0])
		}
	}
	return nil, 0
}
