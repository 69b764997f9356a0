package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/anywarp/anywarp/internal/gpubin"
)

// What a wheel may ask of us. docs/reference/inspect.md sends readers here.
const (
	maxDirectory = 16 << 20 // bytes of its list of members
	maxNesting   = 2        // a zip file of wheels, as CI systems deliver them
	maxInMemory  = 8 << 20  // bytes of a member; a larger one goes to a temporary file
	maxLinks     = 8        // from a name to the member that it stands for

	// Its binaries may expand to so many times its size, plus an allowance. Real ones stay under 20.
	maxExpansion = 100
	allowance    = 64 << 20
)

// A wheel is a zip file whose binaries have been read.
type wheel struct {
	path    string
	files   []*File
	members map[string]*File  // by their names once installed
	links   map[string]string // likewise
}

// isWheel is false of the zip files that are one library's kernels for one architecture.
func isWheel(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".whl" || extension == ".zip" && !gpubin.Recognizes(nil, name)
}

// openWheel returns nothing for a wheel that it has read before.
func (s *scanner) openWheel(path string) []*File {
	path, resolved := filepath.Clean(path), resolve(path)
	if s.opened[resolved] {
		return nil
	}
	s.opened[resolved] = true
	file, err := os.Open(path)
	if err != nil {
		return []*File{unreadable(path, err)}
	}
	defer file.Close() //nolint:errcheck // it was only read
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return []*File{unreadable(path, err)}
	}
	u := unpacker{scanner: s, budget: uint64(size)*maxExpansion + allowance}
	return u.readWheel(file, size, path, 1)
}

// An unpacker reads one wheel, and any within it, on one budget.
type unpacker struct {
	*scanner
	budget uint64 // bytes yet to be inflated
}

func (u *unpacker) readWheel(r io.ReaderAt, size int64, at string, depth int) []*File {
	rationed := &rationedReader{r, maxDirectory}
	archive, err := zip.NewReader(rationed, size)
	switch {
	case errors.Is(err, zip.ErrFormat):
		return []*File{unreadable(at, errors.New("it is not a zip file, or its end is cut off"))}
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // nothing is written under a member's name
		return []*File{unreadable(at, err)}
	}
	rationed.left = 1 << 62

	w := &wheel{path: at, members: make(map[string]*File), links: make(map[string]string)}
	u.wheels = append(u.wheels, w)
	for _, member := range archive.File {
		name := installedName(member.Name)
		if err := u.readMember(w, member, name, depth); err != nil {
			w.files = append(w.files, unreadable(at+"/"+name, err))
		}
	}
	return w.files
}

var libraryData = regexp.MustCompile(`^[^/]+\.data/(platlib|purelib)/`)

func installedName(name string) string {
	return libraryData.ReplaceAllString(path.Clean("/" + name)[1:], "")
}

func (u *unpacker) readMember(w *wheel, member *zip.File, name string, depth int) error {
	if member.Mode().IsDir() {
		return nil
	}
	if member.Flags&1 != 0 {
		return errors.New("it is encrypted")
	}
	stream, err := member.Open()
	if err != nil {
		return err
	}
	defer stream.Close() //nolint:errcheck // it was only read
	head, err := io.ReadAll(io.LimitReader(stream, gpubin.HeadSize))
	switch {
	case err != nil:
		return err
	case member.Mode()&fs.ModeSymlink != 0:
		w.links[name] = path.Join(path.Dir(name), string(head))
		return nil
	case !isWheel(name) && !gpubin.Recognizes(head, name):
		return nil
	case isWheel(name) && depth == maxNesting:
		return fmt.Errorf("zip files are nested more than %d deep, the limit", maxNesting)
	case member.UncompressedSize64 > u.budget: // the reader fails if it gets more than this
		return fmt.Errorf("it claims %d bytes, and a zip file that expands more than %d times is taken for a bomb", member.UncompressedSize64, maxExpansion)
	}
	u.budget -= member.UncompressedSize64

	size := int64(member.UncompressedSize64)
	return spool(io.MultiReader(bytes.NewReader(head), stream), size, func(r io.ReaderAt) {
		if isWheel(name) {
			w.files = append(w.files, u.readWheel(r, size, w.path+"/"+name, depth+1)...)
		} else if f := u.parse(r, size, w.path+"/"+name); f.matters() {
			w.files, w.members[name] = append(w.files, f), f
		}
	})
}

// spool lets use seek in a stream.
func spool(stream io.Reader, size int64, use func(io.ReaderAt)) error {
	if size <= maxInMemory {
		data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := data.ReadFrom(stream); err != nil {
			return err
		}
		use(bytes.NewReader(data.Bytes()))
		return nil
	}
	file, err := os.CreateTemp("", "anywarp-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even an interrupt leaves it behind.
	if os.Remove(file.Name()) != nil {
		defer os.Remove(file.Name()) //nolint:errcheck // there is nothing more to try
	}
	defer file.Close() //nolint:errcheck // what it holds is done with
	if _, err := io.Copy(file, stream); err != nil {
		return err
	}
	use(file)
	return nil
}

// A rationedReader bounds the memory of package zip, which reads a list of members of any length.
type rationedReader struct {
	io.ReaderAt
	left int64
}

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, fmt.Errorf("its list of members is over the limit of %d MiB", maxDirectory>>20)
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// within returns the innermost wheel that a path leads into, and the rest of the path.
func (s *scanner) within(at string) (inner *wheel, name string) {
	for _, w := range s.wheels {
		if rest, ok := strings.CutPrefix(at, w.path+"/"); ok {
			inner, name = w, path.Clean(rest)
		}
	}
	return inner, name
}

// member looks in the other wheels too, since all are installed into one folder.
func (s *scanner) member(at string) (f *File, inWheel bool) {
	own, name := s.within(at)
	if own == nil {
		return nil, false
	}
	for range maxLinks {
		if to, ok := own.links[name]; ok {
			name = to
		}
	}
	f = own.members[name]
	for _, w := range s.wheels {
		if f == nil {
			f = w.members[name]
		}
	}
	return f, true
}
