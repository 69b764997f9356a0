package scan

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestWarnsOfAnotherVersion(t *testing.T) {
	_, thisFile, _, _ := runtime.Caller(0)
	checkout := filepath.Join(thisFile, "../../../..")
	for _, c := range []struct {
		theirs packages.Module
		want   string
	}{
		{packages.Module{Version: ownVersion(), Dir: "/cache"}, ""},
		{packages.Module{Main: true, Dir: checkout}, ""},
		{packages.Module{Version: "v9.9.9", Dir: "/cache"}, "use Anywarp v9.9.9"},
		{packages.Module{Version: ownVersion(), Dir: "/fork", Replace: &packages.Module{Dir: "/fork"}}, "use Anywarp from /fork"},
	} {
		if got := compareVersions(&c.theirs); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q, want %q", c.theirs, got, c.want)
		}
	}
}
