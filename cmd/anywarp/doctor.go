package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/doctor"
	"github.com/anywarp/anywarp/internal/doctor/machine"
	"github.com/anywarp/anywarp/internal/doctor/system"
	"github.com/anywarp/anywarp/internal/inspect"
)

type doctorOptions struct {
	python, log, gpus string
	defines           []string
	asJSON            bool
}

type doctorDocument struct {
	Version int `json:"anywarp_doctor"`
	*doctor.Report
}

func newDoctorCommand(sys system.System, try func() machine.Trial) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor [PROJECT]",
		Short: "Find why GPU software will not build or run here",
		Long: "Check this machine, a project's requirements before its build, and the log of a failure.\n\n" +
			"Nothing of the project is run or imported, and nothing is changed.\n" +
			"The exit status is 0 if nothing is wrong, 1 if something is, and 2 for bad input.",
		Example: "  anywarp doctor\n  anywarp doctor --for gfx936 --python .venv/bin/python kt-kernel\n  pip install . 2>&1 | anywarp doctor --log - .",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sound, err := o.run(cmd, doctor.Request{System: sys, Try: try, Python: o.python, Project: strings.Join(args, "")})
			switch {
			case err != nil:
				return badInput(err)
			case !sound:
				return exitStatus(1)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.python, "python", "", "the Python `EXE` that will build (default: the shell's)")
	flags.StringVar(&o.log, "log", "", "find the first cause in this `FILE`, or with - in standard input")
	flags.StringVar(&o.gpus, "for", "", "the `TARGET` to build for, or a list of them, such as sm_80 or gfx936 (default: this machine's)")
	flags.StringArrayVarP(&o.defines, "define", "D", nil, "a `NAME=VALUE` that the project's CMake will be given")
	flags.BoolVar(&o.asJSON, "json", false, "print the report as JSON")
	completeFlag(cmd, "for", completeTarget)
	refuseBadUsage(cmd)
	return cmd
}

func (o doctorOptions) run(cmd *cobra.Command, request doctor.Request) (sound bool, err error) {
	if request.Defines, err = parseDefines(o.defines); err != nil {
		return false, err
	}
	if cmd.Flags().Changed("for") {
		devices, err := inspect.ParseDevices(o.gpus)
		if err != nil {
			return false, fmt.Errorf("--for: %w", err)
		}
		for _, d := range devices {
			request.GPUs = append(request.GPUs, d.Target)
		}
	}
	if o.log == "-" {
		request.Log, request.LogName = cmd.InOrStdin(), "standard input"
	} else if cmd.Flags().Changed("log") {
		file, err := os.Open(o.log)
		if err != nil {
			return false, fmt.Errorf("--log: %w", err)
		}
		defer file.Close() //nolint:errcheck // it is only read
		request.Log, request.LogName = file, o.log
	}

	report, err := doctor.Examine(request)
	if err != nil {
		return false, err
	}
	if o.asJSON {
		err = writeJSON(cmd.OutOrStdout(), doctorDocument{doctorVersion, report})
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), doctorText(report))
	}
	return report.Sound(), err
}

// parseDefines reads CMake's own spelling, in which a type may follow the name.
func parseDefines(settings []string) (map[string]string, error) {
	defines := map[string]string{}
	for _, setting := range settings {
		typed, value, ok := strings.Cut(setting, "=")
		name, _, _ := strings.Cut(typed, ":")
		if !ok || name == "" {
			return nil, fmt.Errorf("-D %q is not NAME=VALUE, such as -D USE_CUDA=ON", setting)
		}
		defines[name] = value
	}
	return defines, nil
}
