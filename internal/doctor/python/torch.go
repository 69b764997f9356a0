package python

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/doctor/finding"
	"github.com/anywarp/anywarp/internal/textfile"
)

// A Flavour is the kind of device that a build of torch is for.
type Flavour string

// The flavours. Unknown is also a vendor's build for a toolkit of its own.
const (
	Unknown Flavour = ""
	CPU     Flavour = "CPU"
	CUDA    Flavour = "CUDA"
	ROCm    Flavour = "ROCm"
	XPU     Flavour = "XPU"
)

// Hygon is the Vendor of a ROCm torch that was built against DTK.
const Hygon = "Hygon"

const hipifyVersion = "utils/hipify/version.py"

// A Torch is an installed PyTorch.
type Torch struct {
	Package
	Dir     string  `json:"path"`
	Flavour Flavour `json:"flavour"`
	Runtime string  `json:"runtime,omitempty"` // the version of CUDA or HIP that it was built with
	Vendor  string  `json:"vendor,omitempty"`  // who made it, if that is not PyTorch or AMD
	// Hipify is the generation of torch.utils.hipify, or 0. The first renames c10::cuda and its
	// classes to c10::hip, so ROCm's torch declares only those; the second renames only the headers.
	Hipify int `json:"hipify,omitempty"`
}

var (
	assignedText = regexp.MustCompile(`(?m)^(\w+)\s*(?::[^=\n]*)?=\s*(?:['"]([^'"\n]*)['"]|None)`)
	localTag     = regexp.MustCompile(`\+(?:\S*\.)?(cpu|cu|rocm|xpu)(?:sdk)?(?:\d|\.|$)`)
	tagFlavours  = map[string]Flavour{"cpu": CPU, "cu": CUDA, "rocm": ROCm, "xpu": XPU}

	vendorTags = []struct {
		pattern *regexp.Regexp
		vendor  string
	}{
		{regexp.MustCompile(`\+(\S*\.)?(das|dtk|hcu)(\d|\.|$)`), Hygon},
		{regexp.MustCompile(`\+(\S*\.)?(metax|maca)`), "MetaX"},
		{regexp.MustCompile(`\+(\S*\.)?corex`), "Iluvatar"},
		{regexp.MustCompile(`\+(\S*\.)?musa`), "Moore Threads"},
		{regexp.MustCompile(`\+(\S*\.)?nv\d`), "NVIDIA"},
	}
)

// Torch finds the installed PyTorch.
func (e *Env) Torch() (Torch, bool) {
	p, ok := e.Package("torch")
	if !ok {
		return Torch{}, false
	}
	t := Torch{Package: p, Dir: filepath.Join(p.Site, "torch")}
	for _, site := range e.Path { // an editable install keeps its metadata apart
		if !isDir(t.Dir) && isDir(filepath.Join(site, "torch")) {
			t.Dir = filepath.Join(site, "torch")
		}
	}
	built := assignments(filepath.Join(t.Dir, "version.py"))
	t.Version = cmp.Or(t.Version, built["__version__"])
	// PyPI's and conda's builds have no local tag in their metadata, and some of Hygon's none at all.
	tags := []string{t.Version, built["__version__"], built["__dcu_version__"], built["__hcu_version__"]}
	t.Flavour, t.Runtime = t.flavour(built, tags), cmp.Or(built["hip"], built["cuda"])
	t.Vendor = vendor(tags)
	if built["dtk"] != "" || t.Flavour == ROCm && t.linksDTK() {
		t.Vendor = Hygon
	}
	if t.Vendor == Hygon {
		t.Flavour = ROCm
	}
	major, _, _ := strings.Cut(assignments(filepath.Join(t.Dir, hipifyVersion))["__version__"], ".")
	t.Hipify, _ = strconv.Atoi(major)
	return t, true
}

// assignments reads the strings that a generated module assigns. None reads as "".
func assignments(file string) map[string]string {
	text, _ := textfile.Read(file, maxFile)
	values := map[string]string{}
	for _, m := range assignedText.FindAllStringSubmatch(text, -1) {
		values[m[1]] = m[2]
	}
	return values
}

func (t Torch) flavour(built map[string]string, tags []string) Flavour {
	has := func(library string) bool { return len(glob(t.Dir, "lib/*"+library+".*")) > 0 }
	switch {
	case built["hip"] != "" || has("torch_hip"):
		return ROCm
	case built["cuda"] != "" || has("torch_cuda"):
		return CUDA
	case built["xpu"] != "" || has("torch_xpu"):
		return XPU
	}
	for _, tag := range tags {
		if m := localTag.FindStringSubmatch(tag); m != nil {
			return tagFlavours[m[1]]
		}
	}
	if _, said := built["cuda"]; (said || has("torch_cpu")) && vendor(tags) == "" {
		return CPU
	}
	return Unknown
}

func vendor(tags []string) string {
	for _, tag := range tags {
		for _, v := range vendorTags {
			if v.pattern.MatchString(strings.ToLower(tag)) {
				return v.vendor
			}
		}
	}
	return ""
}

// linksDTK looks for the name of DTK's runtime in the smallest library that needs HIP.
func (t Torch) linksDTK() (found bool) {
	t.eachString("lib/libc10_hip.so", func(s []byte) { found = found || bytes.HasPrefix(s, []byte("libgalaxyhip.so")) })
	return found
}

var architectureList = regexp.MustCompile(`^(?:(?:sm_\d+[af]?|compute_\d+[af]?|gfx\d[\w:+-]+)[ ;]?)+$`)

// Architectures returns what torch.cuda.get_arch_list would ("sm_80", "compute_90", "gfx90a"), from
// the one string of the Python binding that holds it. It reads some 30 MB.
func (t Torch) Architectures() []string {
	var list string
	t.eachString("lib/*torch_python.[sd][ol]*", func(s []byte) {
		if len(s) > len(list) && (s[0] == 's' || s[0] == 'c' || s[0] == 'g') && architectureList.Match(s) {
			list = string(s)
		}
	})
	return strings.FieldsFunc(list, func(r rune) bool { return r == ' ' || r == ';' })
}

// maxLibrary is the most that is searched of a library.
const maxLibrary = 256 << 20

// eachString visits the NUL-terminated strings of the libraries that match pattern.
func (t Torch) eachString(pattern string, visit func([]byte)) {
	for _, path := range glob(t.Dir, pattern) {
		if !isFile(path) {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		r := bufio.NewReaderSize(io.LimitReader(file, maxLibrary), 1<<16)
		for err == nil || errors.Is(err, bufio.ErrBufferFull) {
			var s []byte
			if s, err = r.ReadSlice(0); err == nil {
				visit(s[:len(s)-1])
			}
		}
		_ = file.Close() // it was only read
	}
}

// String describes the build: "torch 2.5.1+das.opt1.dtk2604 (Hygon's build for ROCm, HIP 6.3.26113)".
func (t Torch) String() string {
	build := "a build"
	if t.Vendor != "" {
		build = t.Vendor + "'s build"
	}
	switch {
	case t.Flavour == Unknown && t.Vendor == "":
		return "torch " + t.Version
	case t.Flavour == CPU:
		build += " for the CPU only"
	case t.Flavour == ROCm && t.Runtime != "":
		build += " for ROCm, HIP " + t.Runtime
	case t.Flavour != Unknown:
		build += strings.TrimRight(fmt.Sprintf(" for %s %s", t.Flavour, t.Runtime), " ")
	}
	return fmt.Sprintf("torch %s (%s)", t.Version, build)
}

// Evidence says which build is installed, and where.
func (t Torch) Evidence() finding.Evidence {
	return finding.Evidence{File: t.Dir, Text: t.String() + " is installed"}
}
