package gpubin

import (
	"bytes"
	"io"
	"path"
	"strconv"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
	"github.com/anywarp/anywarp/internal/textfile"
)

const ptxBlank = `(?:\s|//[^\r\n]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)`

// A module's first two directives must be these. Source code that quotes them begins otherwise.
var ptxHeader = lazy.Regexp(`^` + ptxBlank + `*\.version\s+(\d{1,3})\.(\d{1,3})` + ptxBlank + `+\.target\s+(?:\w+\s*,\s*)*?(?:sm|compute)_(\d{2,3})([af]?)\b`)

// maxPTXComment is how much may come before the directives of a file that is named as PTX.
const maxPTXComment = 64 << 10

func isPTX(head []byte, name string) bool {
	return path.Ext(name) == ".ptx" || ptxImage(head).Kind == PTX
}

func ptxImage(head []byte) Image {
	text, _ := io.ReadAll(textfile.Decode(bytes.NewReader(head))) // what came before a fault will do
	match := ptxHeader().FindStringSubmatch(string(text))
	if match == nil {
		return Image{Kind: Unknown}
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return Image{Kind: PTX, Target: target.ID{Processor: "sm_" + match[3]}, Suffix: match[4], Version: Version{major, minor}}
}

func (s *scanner) ptxFile(in span, _ string) (*File, error) {
	head, err := in.head(maxPTXComment)
	image := ptxImage(head)
	if err != nil || image.Kind != PTX { // Pro Tools and PreTeXt name their files so too
		return &File{}, err
	}
	p := barePiece(image, in.size)
	p.Offset = int64(in.start)
	return &File{Format: Bare, Units: []Unit{p.Unit}}, s.count(1)
}
