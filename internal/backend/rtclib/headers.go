package rtclib

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/lazy"
)

// BuiltIn is the text of a header whose contents a compiler has already. hiprtc refuses an empty one.
const BuiltIn = "\n"

//go:embed include
var include embed.FS

// WithUsualHeaders returns the headers that kernels often include, and that a run-time compiler
// has no file for, together with others, of which the later prevail.
func WithUsualHeaders(others ...map[string]string) map[string]string {
	all := map[string]string{"cuda.h": BuiltIn, "cuda_runtime.h": BuiltIn, "cuda_runtime_api.h": BuiltIn, "device_launch_parameters.h": BuiltIn}
	for _, name := range []string{"assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string"} {
		text, _ := include.ReadFile("include/" + name + ".h")
		all[name+".h"], all["c"+name] = cmp.Or(string(text), BuiltIn), "#include <"+name+".h>\n"
	}
	for _, headers := range others {
		maps.Copy(all, headers)
	}
	return all
}

var (
	directive  = lazy.Regexp(`(?:#|%:)(?:\s|/\*(?s:.*?)\*/)*(?:include|import|embed)\w*\s*(?:[<"]([^>"\n]*)[>"])?|__has_include`)
	fileOption = lazy.Regexp(`^(?:-I|-i|@|-X|-Wp|[^=]*(?:include|path|file|pch|sysroot|config))`)
	splices    = strings.NewReplacer("\\\r\n", "", "\\\n", "")
)

// Key returns a source's key in the disk cache, given all else that its code depends on. There
// is none if a compiler may read files for it, other than those that describe tells apart.
func Key(s backend.Source, identity []string, describe func(header string) string) (_ cache.Key, ok bool) {
	if slices.ContainsFunc(s.Options, func(o string) bool { return !strings.HasPrefix(o, "-D") && fileOption().MatchString(o) }) {
		return cache.Key{}, false
	}
	names, texts := sorted(s.Headers)
	texts = append(texts, s.Text)
	parts := slices.Concat(identity, []string{fmt.Sprintf("%q %q %q", s.Options, s.Kernels, names)}, texts)
	for _, text := range texts {
		for _, match := range directive().FindAllStringSubmatch(splices.Replace(text), -1) {
			if _, given := s.Headers[match[1]]; given {
				continue
			}
			file := describe(match[1])
			if file == "" {
				return cache.Key{}, false
			}
			parts = append(parts, file)
		}
	}
	return cache.KeyOf(parts...), true
}
