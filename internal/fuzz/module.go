package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/anywarp/anywarp/internal/fuzz/generate"
)

const (
	ourPath = "github.com/anywarp/anywarp"
	// roundPath lies below internal, which lets the generated module import from there.
	roundPath = ourPath + "/internal/fuzz/round"
)

const goMod = `module ` + roundPath + `

go 1.26.0

require ` + ourPath + ` v0.0.0

replace ` + ourPath + ` => %q
`

// The programs are registered by a package that imports none of them, so that a
// process type-checks only those it runs.
const programsFile = `package programs

import (
	"embed"

	"` + ourPath + `/kernel"
)

//go:embed programs.go */*.go
var Sources embed.FS

func init() { kernel.Register(Sources) }
`

const mainFile = `package main

import (
	"` + ourPath + `/internal/fuzz/harness"
	"` + ourPath + `/internal/fuzz/harness/prelude"
	"` + roundPath + `/programs"
%s)

func main() {
	harness.Main(programs.Sources, []prelude.Program{
%s	})
}
`

// writeModule makes a directory, and in it a command that holds the programs.
func writeModule(dir string, first uint64, count int) error {
	root, err := goCommand("", "list", "-m", "-f", "{{.Dir}}", ourPath)
	if err != nil {
		return err
	}
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	if err != nil {
		return err
	}
	files := map[string][]byte{"go.mod": fmt.Appendf(nil, goMod, root), "go.sum": sums, "programs/programs.go": []byte(programsFile)}
	var imports, programs []byte
	for i := range uint64(count) {
		seed := first + i
		if files[fmt.Sprintf("programs/p%d/p%[1]d.go", seed)], err = generate.Program(seed); err != nil {
			return err
		}
		imports = fmt.Appendf(imports, "\t\"%s/programs/p%d\"\n", roundPath, seed)
		programs = fmt.Appendf(programs, "\t\tp%d.Program,\n", seed)
	}
	files["main.go"] = fmt.Appendf(nil, mainFile, imports, programs)

	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func build(module, output string) error {
	output, err := filepath.Abs(output)
	if err == nil {
		// Inlining and debugging information would nearly double the time.
		_, err = goCommand(module, "build", "-mod=mod", "-buildvcs=false", "-gcflags="+roundPath+"/...=-l -dwarf=false", "-ldflags=-s", "-o", output)
	}
	return err
}

func goCommand(dir string, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %s\n%s", args[0], err.Error(), &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}
