package scan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/tools/go/packages"
)

// compareVersions returns a warning if the program's Anywarp may emit other
// code than this command's does.
func compareVersions(theirs *packages.Module) string {
	if theirs == nil {
		return ""
	}
	_, thisFile, _, _ := runtime.Caller(0)
	if theirs.Dir != "" && strings.HasPrefix(thisFile, filepath.ToSlash(theirs.Dir)+"/") {
		return ""
	}
	theirs = cmp.Or(theirs.Replace, theirs)
	ours := ownVersion()
	if theirs.Version == ours {
		return ""
	}
	return fmt.Sprintf("the packages use Anywarp %s, and this command is %s, so its kernels may be stale for them; "+
		"for their own version, run go get -tool %s/cmd/anywarp, and then go tool anywarp", cmp.Or(theirs.Version, "from "+theirs.Dir), ours, modulePath)
}

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if version := cmp.Or(info.Main.Replace, &info.Main).Version; version != "" {
			return version
		}
	}
	return "(devel)"
}
