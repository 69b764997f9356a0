//go:build thorough

package examples

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// release is what the working tree is published as.
var release = module.Version{Path: "github.com/anywarp/anywarp", Version: "v0.99.0"}

// TestInstall publishes the working tree, installs from it as the README says,
// and runs the programs once their source is gone. It uses no network.
func TestInstall(t *testing.T) {
	_, err := exec.LookPath("git")
	toolchain.Missing(t, err)
	// Other modules come from the downloads of this checkout, which are laid out as a proxy.
	others := "file://" + filepath.Join(execute(t, ".", nil, "go", "env", "GOMODCACHE"), "cache", "download")
	repository := publishRepository(t)
	// Both ways use one path, so that the second finds the packages compiled.
	downloads := filepath.Join(t.TempDir(), "modules")

	for name, origin := range map[string][]string{
		"git": {
			"GOPROXY=" + others, "GONOPROXY=" + release.Path, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + release.Path,
		},
		"zip": {"GOPROXY=file://" + publishZip(t, repository) + "," + others, "GONOPROXY=none"},
	} {
		t.Run(name, func(t *testing.T) {
			bin := install(t, append(origin, "GOMODCACHE="+downloads))
			check.OK(t, os.RemoveAll(downloads))
			runAlone(t, bin)
		})
	}
}

// publishRepository returns a new git repository, whose one commit is the working tree.
func publishRepository(t *testing.T) string {
	dir := t.TempDir()
	execute(t, dir, nil, "git", "init")
	env := []string{"GIT_DIR=" + filepath.Join(dir, ".git"), "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	execute(t, "..", env, "git", "add", "--all")
	execute(t, "..", env, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Release")
	execute(t, "..", env, "git", "tag", release.Version)
	return dir
}

// publishZip returns a folder that serves the release as a module proxy would.
// It fails if a file's name or size is one that a module may not have.
func publishZip(t *testing.T, repository string) string {
	var archive bytes.Buffer
	check.OK(t, zip.CreateFromVCS(&archive, release, repository, release.Version, ""))
	requirements, err := os.ReadFile("../go.mod")
	check.OK(t, err)

	proxy := t.TempDir()
	versions := filepath.Join(proxy, release.Path, "@v")
	check.OK(t, os.MkdirAll(versions, 0o700))
	for name, data := range map[string][]byte{
		"list":                    []byte(release.Version + "\n"),
		release.Version + ".info": fmt.Appendf(nil, `{"Version": %q}`, release.Version),
		release.Version + ".mod":  requirements,
		release.Version + ".zip":  archive.Bytes(),
	} {
		check.OK(t, os.WriteFile(filepath.Join(versions, name), data, 0o600))
	}
	return proxy
}

// install returns a folder with the command, an example, and a user's own program.
func install(t *testing.T, env []string) (bin string) {
	bin = t.TempDir()
	env = append(env, "GOBIN="+bin, "GOSUMDB=off", "GOFLAGS=-modcacherw -buildvcs=false", "GOWORK=off", "CGO_ENABLED=0")
	own := t.TempDir()
	execute(t, own, env, "go", "install", release.Path+"/cmd/anywarp@latest", release.Path+"/examples/kmeans@latest")

	check.OK(t, os.CopyFS(own, os.DirFS("testdata/tour")))
	execute(t, own, env, "go", "mod", "init", "example.com/tour")
	execute(t, own, env, "go", "get", release.Path)
	execute(t, own, env, "go", "install")
	check.OK(t, os.RemoveAll(own))
	return bin
}

// runAlone runs what was installed with no PATH, no home and an empty GOROOT.
// The simulator needs every kernel compiled from its source, as a GPU does.
func runAlone(t *testing.T, bin string) {
	for line, want := range map[string]string{
		"anywarp --version":                          release.Version,
		"anywarp devices":                            "host:cpu:0",
		"anywarp selftest sim32 --run threads/saxpy": " 0 failed",
		"kmeans -device host":                        "inertia",
		"tour":                                       "ok sim64",
	} {
		words := strings.Fields(line)
		program := exec.Command(filepath.Join(bin, words[0]), words[1:]...)
		program.Dir = t.TempDir()
		program.Env = []string{"GOROOT=" + program.Dir, "ANYWARP_DEVICE=sim64"}
		if output, err := program.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: error %v, and output that should have %q:\n%s", line, err, want, output)
		}
	}
}

// execute runs a command that must succeed, with more in its environment, and returns its output.
func execute(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}
