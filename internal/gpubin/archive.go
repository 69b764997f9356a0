package gpubin

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/arith"
)

const archiveMagic, thinMagic = "!<arch>\n", "!<thin>\n"

// staticLibrary counts a long name as several images, since members can share one and each keeps a copy.
func (s *scanner) staticLibrary(in span, _ string) (*File, error) {
	file := &File{Format: Archive}
	size, err := eachMember(in, func(name string, contents span) error {
		if contents.r == nil {
			file.Members = append(file.Members, name)
			return s.count(1 + len(name)/maxName)
		}
		member, err := s.file(contents, name)
		if err != nil {
			return fmt.Errorf("member %s: %w", name, err)
		}
		for _, unit := range member.Units {
			unit.Member = name
			file.Units = append(file.Units, unit)
		}
		return s.count(len(name) / maxName)
	})
	if err == nil && size < in.size {
		err = fmt.Errorf("the header of the archive's member at offset %d is damaged or cut short", size)
	}
	return file, err
}

// eachMember visits the members of an ar archive, and returns where they end.
// The contents of a thin archive's are the zero span.
func eachMember(in span, visit func(name string, contents span) error) (end uint64, _ error) {
	const headerSize = 60
	magic, err := in.head(uint64(len(archiveMagic)))
	if err != nil {
		return 0, err
	}
	var longNames span
	for end = uint64(len(magic)); ; end = min(arith.RoundUp(end, 2), in.size) {
		header, err := in.from(end).head(headerSize)
		if len(header) < headerSize || string(header[58:]) != "`\n" {
			return end, err
		}
		name := strings.TrimRight(string(header[:16]), " ")
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 64)
		if err != nil {
			return end, nil
		}
		end += headerSize
		// Names that begin with a slash and no number are the archive's own: its symbols and long names.
		own := strings.HasPrefix(name, "/") && strings.IndexAny(name, "0123456789") != 1
		var contents span
		if own || string(magic) != thinMagic {
			if contents, err = in.slice("the archive's member "+name, end, size); err != nil {
				return 0, err
			}
			end += size
		}
		if name == "//" {
			longNames = contents
		}
		if own {
			continue
		}
		if name, contents, err = memberName(name, contents, longNames); err == nil {
			err = visit(name, contents)
		}
		if err != nil {
			return 0, err
		}
	}
}

// memberName finds a long name where GNU, Microsoft or BSD put it. BSD's is at the front of the contents.
func memberName(name string, contents, longNames span) (string, span, error) {
	const what = "a member's name"
	if digits, ok := strings.CutPrefix(name, "#1/"); ok && digits != "" {
		size, _ := strconv.ParseUint(digits, 10, 64)
		text, err := contents.read(what, 0, min(size, maxPath))
		return string(cString(text, 0)), contents.from(size), err
	}
	if digits, ok := strings.CutPrefix(name, "/"); ok {
		digits, _, _ = strings.Cut(digits, ":") // a thin archive adds the place within a library that it names
		offset, _ := strconv.ParseUint(strings.TrimRight(digits, " /"), 10, 64)
		if _, err := longNames.slice(what, offset, 1); err != nil {
			return "", span{}, err
		}
		text, err := longNames.from(offset).head(maxPath)
		text, _, _ = bytes.Cut(cString(text, 0), []byte("\n"))
		return strings.TrimSuffix(string(text), "/"), contents, err
	}
	return strings.TrimSuffix(name, "/"), contents, nil
}
