package opencl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
)

// selectorVariable hides devices from Intel's own runtimes, and so from us too.
const selectorVariable = "ONEAPI_DEVICE_SELECTOR"

// A selector is a list of terms such as "level_zero:0,1;!opencl:cpu". The zero
// selector hides nothing.
type selector struct{ accepted, excluded []pattern }

// A pattern is a backend, and a kind or an index within it. Either may be "*".
type pattern struct{ backend, device string }

var (
	selectorBackends = []string{"*", "opencl", "level_zero", "cuda", "hip", "native_cpu", "offload"}
	selectorDevice   = lazy.Regexp(`^(\*|cpu|gpu|fpga|\d+)((?:\.(?:\*|\d+)){0,2})$`)
)

func parseSelector(text string) (s selector, err error) {
	for term := range strings.SplitSeq(strings.ToLower(text), ";") {
		if term = strings.TrimSpace(term); term != "" && !s.add(term) {
			return s, fmt.Errorf("%s=%q: cannot read %q; a term is backend:devices, as in level_zero:0,1 or !opencl:cpu", selectorVariable, text, term)
		}
	}
	return s, nil
}

func (s *selector) add(term string) (ok bool) {
	term, excludes := strings.CutPrefix(term, "!")
	backend, devices, _ := strings.Cut(term, ":")
	for device := range strings.SplitSeq(devices, ",") {
		parts := selectorDevice().FindStringSubmatch(strings.TrimSpace(device))
		// We do not partition devices. To accept a part is to accept the whole, and
		// to exclude a part leaves the rest.
		switch {
		case parts == nil || !slices.Contains(selectorBackends, backend):
			return false
		case !excludes:
			s.accepted = append(s.accepted, pattern{backend, parts[1]})
		case parts[2] == "":
			s.excluded = append(s.excluded, pattern{backend, parts[1]})
		}
	}
	return true
}

// filter returns the visible devices. An Intel GPU is also one of Level Zero's,
// and is visible if it is so under either name.
func (s selector) filter(devices []*device) (visible []*device) {
	intelGPUs := 0
	for i, d := range devices {
		if s.shows("opencl", d.info.Kind, i) || d.intelGPU && s.shows("level_zero", "gpu", intelGPUs) {
			visible = append(visible, d)
		}
		if d.intelGPU {
			intelGPUs++
		}
	}
	return visible
}

func (s selector) shows(backend, kind string, index int) bool {
	matches := func(p pattern) bool {
		number, err := strconv.Atoi(p.device)
		return (p.backend == "*" || p.backend == backend) &&
			(p.device == "*" || p.device == kind || p.device == "fpga" && kind == "accelerator" || err == nil && number == index)
	}
	return (s.accepted == nil || slices.ContainsFunc(s.accepted, matches)) && !slices.ContainsFunc(s.excluded, matches)
}
