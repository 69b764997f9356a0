// Anywarp is the command-line companion of the Anywarp library.
//
// Usage:
//
//	anywarp devices [--full] [--json]
//	anywarp build --arch LIST -o DIR [PACKAGE | RECORDING]...
//	anywarp tune [--type TYPE] [--layout LIST] (SHAPE | RECORDING)...
//	anywarp selftest [--run REGEXP] [--json] [FILTER]
//	anywarp inspect [--for TARGET] [--json] PATH...
//	anywarp doctor [--python EXE] [--log FILE] [--for TARGET] [-D NAME=VALUE]... [--json] [PROJECT]
//	anywarp port [--json | --sarif] [--write DIR] PROJECT
//	anywarp completion (bash | zsh | fish | powershell)
//	anywarp --version
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/doctor/system"
)

func main() { os.Exit(conclude(os.Stderr, newCommand().Execute())) }

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "anywarp",
		Short: "Tools for GPU computing in Go",
		Example: "  anywarp devices                        # what is here, and why anything is missing\n" +
			"  anywarp selftest                       # check the best device\n" +
			"  anywarp inspect --for sm_80 some.whl   # which file lacks code for this GPU\n" +
			"  source <(anywarp completion bash)      # complete commands and flags with Tab",
		Version:       release() + ", " + platform(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(pointToHelp)
	root.AddCommand(newDevicesCommand(catalog.Default))
	root.AddCommand(newSelftestCommand())
	root.AddCommand(newBuildCommand())
	root.AddCommand(newTuneCommand())
	root.AddCommand(newInspectCommand())
	root.AddCommand(newDoctorCommand(system.System{}, tryDevices))
	root.AddCommand(newPortCommand())
	root.AddCommand(newCompletionCommand())
	return root
}
