package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/inspect"
	"github.com/anywarp/anywarp/internal/quote"
)

func newInspectCommand() *cobra.Command {
	var targets []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [--for TARGET] [--json] PATH...",
		Short: "List the GPU code in files, and say whether it will run on a GPU",
		Long: "List the GPU code in executables, libraries, objects, wheels and folders, and in the libraries that they need.\n" +
			"With --for, say whether each will run on a GPU, and if not, which file is at fault and how to rebuild it.\n" +
			"Nothing that is inspected is run or loaded.\n\n" +
			"The exit status is 1 if something will fail, 2 on bad input, and otherwise 0.",
		Example: "  anywarp inspect libkernels.so\n" +
			"  anywarp inspect --for sm_80 dist/*.whl\n" +
			"  anywarp inspect --for gfx90a:xnack- /opt/rocm/lib\n" +
			"  anywarp inspect --for gpu ./app",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a file, a folder or a wheel to inspect")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			var devices []inspect.Device
			for _, text := range targets {
				more, err := inspect.ParseDevices(text)
				if err != nil {
					return badInput(fmt.Errorf("--for: %w", err))
				}
				devices = append(devices, more...)
			}
			found := inspection{Inventory: inspect.Scan(paths...)}
			for _, d := range devices {
				found.judgements = append(found.judgements, found.Judge(d))
			}
			return found.report(cmd.OutOrStdout(), asJSON)
		},
	}
	cmd.Flags().StringArrayVar(&targets, "for", nil, "judge for a `TARGET`: sm_80, gfx90a:xnack-, intel, a list of such, or a device filter")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print everything as JSON")
	completeFlag(cmd, "for", completeTarget)
	refuseBadUsage(cmd)
	return cmd
}

type inspection struct {
	*inspect.Inventory
	judgements []inspect.Judgement
}

func (in inspection) report(w io.Writer, asJSON bool) (err error) {
	problems := in.problems()
	switch {
	case asJSON:
		err = writeJSON(w, in.document())
	case len(problems) < len(in.Files) || problems == nil:
		_, err = io.WriteString(w, in.text())
	}
	switch {
	case err != nil:
		return badInput(err)
	case problems != nil:
		return badInput(errors.New(strings.Join(problems, "\nanywarp: ")))
	case slices.ContainsFunc(in.judgements, func(j inspect.Judgement) bool { return len(j.Culprits()) > 0 }):
		return exitStatus(1)
	}
	return nil
}

// problems lets a pattern such as lib/* take in files that are not binaries, so long as one is.
func (in inspection) problems() (problems []string) {
	anyBinary := slices.ContainsFunc(in.Files, func(f *inspect.File) bool { return f.Format != "" || f.Alternatives != nil })
	for _, f := range in.Files {
		switch {
		case f.Error != "":
			problems = append(problems, quote.Line(f.Path+": "+f.Error))
		case !anyBinary:
			problems = append(problems, quote.Line(f.Path)+": it is not a program, a library, an object, a wheel or GPU code")
		}
	}
	return problems
}
