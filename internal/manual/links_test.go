package manual

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	sourcePath = regexp.MustCompile(`(?:^|\s)(?:\./)?((?:internal|examples|cmd|array|docs|\.ci)/[\w/.-]*\w)`)
	notInSlugs = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages := readPages(t)
	for _, page := range pages {
		report(t, brokenLinks(page, pages))
	}
}

func TestMistakesInLinksAreFound(t *testing.T) {
	page := pageOf(t, `# Is it here?
[a](#is-it-here), [b](../go.mod), [c](https://example.com), 'x[i](j)' and 'internal/manual'
[d](#gone), [e](gone.md) and 'go run ./examples/gone'`)
	expect(t, brokenLinks(page, []Page{page}),
		"docs/page.md:3: docs/page.md has no heading for #gone", "docs/page.md:3: there is no docs/gone.md", "docs/page.md:3: there is no examples/gone")
}

// brokenLinks checks a page's relative links, and the paths in its code.
func brokenLinks(page Page, pages []Page) (mistakes []string) {
	findFile := func(line Line, name string) {
		if _, err := os.Stat(path.Join(root, name)); err != nil {
			mistakes = append(mistakes, fmt.Sprintf("%s: there is no %s", line.Place, name))
		}
	}
	for _, line := range page.Prose {
		text := line.Text
		for _, code := range spans(text) {
			text = strings.Replace(text, "`"+code+"`", "", 1)
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			name, anchor, _ := strings.Cut(match[1], "#")
			target := page.Path
			if name != "" {
				target = path.Join(path.Dir(page.Path), name)
			}
			switch {
			case strings.Contains(name, "://"):
			case anchor == "":
				findFile(line, target)
			case !slices.ContainsFunc(pages, func(p Page) bool { return p.Path == target && hasAnchor(p, anchor) }):
				mistakes = append(mistakes, fmt.Sprintf("%s: %s has no heading for #%s", line.Place, target, anchor))
			}
		}
	}
	for _, line := range page.Code() {
		for _, match := range sourcePath.FindAllStringSubmatch(line.Text, -1) {
			findFile(line, match[1])
		}
	}
	return mistakes
}

// hasAnchor reports whether GitHub makes that anchor of one of the page's headings.
func hasAnchor(page Page, anchor string) bool {
	return slices.ContainsFunc(page.Prose, func(line Line) bool {
		words := strings.TrimSpace(notInSlugs.ReplaceAllString(line.Text, ""))
		return strings.HasPrefix(line.Text, "#") && strings.ToLower(strings.ReplaceAll(words, " ", "-")) == anchor
	})
}
