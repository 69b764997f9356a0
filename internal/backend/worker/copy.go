package worker

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
)

// bytesPerCore is the least work that repays waking another core.
const bytesPerCore = 1 << 20

func (s *stream) Write(dst backend.Span, src []byte) error {
	to, err := bytesOf(dst)
	if err != nil {
		return err
	}
	return s.copy(to, src)
}

func (s *stream) Read(dst []byte, src backend.Span) error {
	from, err := bytesOf(src)
	if err != nil {
		return err
	}
	return s.copy(dst, from)
}

func (s *stream) Copy(dst, src backend.Span) error {
	from, err := bytesOf(src)
	if err != nil {
		return err
	}
	return s.Write(dst, from)
}

func (s *stream) Zero(dst backend.Span) error {
	to, err := bytesOf(dst)
	if err != nil {
		return err
	}
	s.add(func() { inPieces(len(to), func(start, end int) { clear(to[start:end]) }) })
	return nil
}

func (s *stream) copy(dst, src []byte) error {
	if len(dst) != len(src) {
		return fmt.Errorf("cannot copy %d bytes into %d", len(src), len(dst))
	}
	s.add(func() { inPieces(len(dst), func(start, end int) { copy(dst[start:end], src[start:end]) }) })
	return nil
}

func bytesOf(s backend.Span) ([]byte, error) {
	if s.Size == 0 {
		return nil, nil
	}
	if s.Memory == nil || s.Memory.Bytes() == nil {
		return nil, errors.New("the memory was freed, or belongs to another device")
	}
	all := s.Memory.Bytes()
	if s.Offset < 0 || s.Size < 0 || s.Size > len(all)-s.Offset {
		return nil, fmt.Errorf("%d bytes at offset %d lie outside an allocation of %d", s.Size, s.Offset, len(all))
	}
	return all[s.Offset:][:s.Size], nil
}

// inPieces shares n bytes of work among as many cores as it is worth. One core
// can neither saturate memory nor fault fresh pages in fast enough.
func inPieces(n int, do func(start, end int)) {
	if n < 2*bytesPerCore {
		do(0, n)
		return
	}
	const cacheLine = 64
	cores := min(runtime.GOMAXPROCS(0), n/bytesPerCore)
	piece := (n/cores + cacheLine) &^ (cacheLine - 1)
	var others sync.WaitGroup
	for start := piece; start < n; start += piece {
		others.Go(func() { do(start, min(start+piece, n)) })
	}
	do(0, min(piece, n))
	others.Wait()
}
