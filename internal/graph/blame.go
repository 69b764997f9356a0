package graph

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/source"
)

const module = "github.com/anywarp/anywarp/"

// blamers are the packages whose errors name the user's call.
var blamers = []string{module + "array", module + "ragged", module + "random", module + "linalg", module + "fsa", module + "moe"}

// A blamed error knows which of the user's calls it came from.
type blamed struct {
	pkg, call, file string
	line            int
	cause           error
}

func (e *blamed) Error() string {
	return fmt.Sprintf("%s: %s at %s:%d: %v", e.pkg, e.call, path.Base(e.file), e.line, e.cause)
}

func (e *blamed) Unwrap() error { return e.cause }

// Blame adds to an error the function of ours that the user called,
// and from where. Looking only after a failure keeps success free of the cost.
func Blame(err error) error {
	if _, done := err.(*blamed); done || err == nil { //nolint:errorlint // only the outermost matters
		return err
	}
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	pkg, call := "", ""
	for {
		frame, more := frames.Next()
		importPath, name := source.SplitSymbol(frame.Function)
		switch {
		case importPath == module+"internal/try", importPath == module+"internal/typed": // which they call each other through
		case slices.Contains(blamers, importPath):
			pkg, call = path.Base(importPath), name[strings.LastIndexByte(name, '.')+1:]
		case importPath == "fmt":
			return err // it is printing an array, and its lines mean nothing to the user
		case call != "":
			return &blamed{pkg, call, frame.File, frame.Line, err}
		}
		if !more {
			return err
		}
	}
}
