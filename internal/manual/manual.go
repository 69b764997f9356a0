// Package manual reads the README and the pages under docs, for the tests that
// check them against the code.
package manual

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// A Page is one Markdown file.
type Page struct {
	Path   string // from the module's root, with slashes
	Prose  []Line // all that is outside the blocks
	Blocks []Block
}

// A Block is the code between two fences.
type Block struct {
	Language string
	Lines    []Line
}

// A Line is a line of a page.
type Line struct {
	Place string // "docs/arrays.md:12"
	Text  string
}

// Read returns the pages of the module in a folder, with the README first.
func Read(root string) ([]Page, error) {
	files := os.DirFS(root)
	paths := []string{"README.md"}
	err := fs.WalkDir(files, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	pages := make([]Page, len(paths))
	for i, name := range paths {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if pages[i], err = parse(name, string(text)); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func parse(name, text string) (Page, error) {
	page := Page{Path: name}
	var open *Block
	for i, text := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		line := Line{fmt.Sprintf("%s:%d", name, i+1), text}
		language, isFence := strings.CutPrefix(strings.TrimSpace(text), "```")
		switch {
		case isFence && open == nil:
			open = &Block{Language: language}
		case isFence:
			page.Blocks, open = append(page.Blocks, *open), nil
		case open != nil:
			open.Lines = append(open.Lines, line)
		default:
			page.Prose = append(page.Prose, line)
		}
	}
	if open != nil {
		return Page{}, fmt.Errorf("%s: the last block of code is never closed", name)
	}
	return page, nil
}

// Text returns the block's code.
func (b Block) Text() string {
	var text strings.Builder
	for _, line := range b.Lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// Code returns what a reader may type, other than blocks of Go: the spans of
// the prose, the lines of sh blocks, and the commands after a prompt.
func (p Page) Code() (code []Line) {
	for _, line := range p.Prose {
		for _, text := range spans(line.Text) {
			code = append(code, Line{line.Place, text})
		}
	}
	for _, block := range p.Blocks {
		for _, line := range block.Lines {
			if block.Language == "sh" || strings.HasPrefix(line.Text, "$ ") {
				code = append(code, line)
			}
		}
	}
	return code
}

// spans returns what stands between backquotes in a text.
func spans(text string) (inside []string) {
	for i, part := range strings.Split(text, "`") {
		if i%2 == 1 {
			inside = append(inside, part)
		}
	}
	return inside
}
