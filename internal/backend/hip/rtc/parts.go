package rtc

import (
	"fmt"
	"runtime"

	"github.com/anywarp/anywarp/internal/backend/hip/install"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/sdk"
)

// Installed says why an install has no compiler, if it has none. It loads nothing.
func Installed(i *install.Install) error {
	_, err := hiprtcPart(i).find()
	return err
}

// A part is a library that must come from the runtime's own install.
type part struct {
	install       *install.Install
	title, symbol string
	// Distributions put several versions in one folder, so these go from the name
	// that this version uses to any.
	patterns []string
}

func hiprtcPart(i *install.Install) part {
	p := part{i, "hiprtc", "hiprtcCompileProgram", []string{fmt.Sprintf("libhiprtc.so.%d", i.Major), "libhiprtc.so"}}
	switch {
	case runtime.GOOS == "windows":
		p.patterns = []string{fmt.Sprintf("hiprtc%02d%02d.dll", i.Major, i.Minor), fmt.Sprintf("hiprtc%02d*.dll", i.Major)}
	case i.DTK:
		p.patterns = []string{"libhiprtc.so", "libhiprtc.so.*"}
	}
	return p
}

func comgrPart(i *install.Install) part {
	major := 3
	if i.Major < 6 || i.Major == 6 && i.Minor < 4 {
		major = 2
	}
	p := part{i, "comgr", "amd_comgr_create_action_info", []string{
		fmt.Sprintf("libamd_comgr.so.%d", major), "libamd_comgr.so*", "../lib64/libamd_comgr.so*", "../dcc/comgr/lib/libamd_comgr.so*"}}
	if runtime.GOOS == "windows" {
		p.patterns = []string{fmt.Sprintf("amd_comgr%02d%02d.dll", i.Major, i.Minor), fmt.Sprintf("amd_comgr_%d.dll", major), "amd_comgr*.dll"}
	}
	return p
}

// find returns the part's file. That may be the runtime, which has hiprtc within
// it in ROCm 5.2, and may be linked with comgr.
func (p part) find() (string, error) {
	if files := p.install.Beside(p.patterns...); files != nil {
		return files[0], nil
	}
	if p.install.Symbol(p.symbol) != 0 {
		return p.install.Path, nil
	}
	return "", fmt.Errorf("the %s of %s %w (looked for %s beside %s); install the whole SDK, and point ROCM_PATH at it",
		p.title, p.install, sdk.ErrNotFound, p.patterns[0], p.install.Path)
}

func (p part) load() (*dylib.Library, error) {
	file, err := p.find()
	if err != nil {
		return nil, err
	}
	library, err := dylib.Open(file)
	if err != nil {
		return nil, fmt.Errorf("the %s of %s cannot be used: %w; reinstall it, or add its folders to the loader's path", p.title, p.install, err)
	}
	return library, nil
}
