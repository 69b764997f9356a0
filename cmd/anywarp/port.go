package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/port"
	"github.com/anywarp/anywarp/internal/quote"
)

type portOptions struct {
	asJSON, asSARIF bool
	write           string
}

type portDocument struct {
	Version int `json:"anywarp_port"`
	*port.Report
}

func newPortCommand() *cobra.Command {
	var o portOptions
	cmd := &cobra.Command{
		Use:   "port PROJECT",
		Short: "Find what stands between a CUDA project and AMD's GPUs",
		Long: "Read a project's C, C++ and CUDA, and report what renaming to HIP cannot fix, wrong answers first.\n\n" +
			"The project is neither built nor changed. A comment with anywarp:ignore silences a finding.\n" +
			"The exit status is 0 if only notes remain, 1 if findings do, and 2 for bad input.",
		Example: "  anywarp port k2\n  anywarp port --write hip k2\n  anywarp port --sarif . > port.sarif",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one project to read")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.asJSON, "json", false, "print the report as JSON")
	flags.BoolVar(&o.asSARIF, "sarif", false, "print the report as SARIF 2.1.0")
	flags.StringVar(&o.write, "write", "", "write to this `DIR` the headers and the CMake that build the project with HIP")
	completeFlag(cmd, "write", completeFolder)
	refuseBadUsage(cmd)
	return cmd
}

func (o portOptions) run(cmd *cobra.Command, project string) error {
	switch {
	case o.asJSON && o.asSARIF:
		return badInput(errors.New("give --json or --sarif, not both"))
	case o.write == "" && cmd.Flags().Changed("write"):
		return badInput(errors.New("--write needs a folder"))
	case project == "":
		return badInput(errors.New("the project's name is empty"))
	}
	report, err := port.Examine(project, o.write)
	if err != nil {
		return badInput(errors.New(quote.Line(err.Error())))
	}
	switch out := cmd.OutOrStdout(); {
	case o.asJSON:
		err = writeJSON(out, portDocument{portVersion, report})
	case o.asSARIF:
		err = writeJSON(out, report.SARIF())
	default:
		_, err = io.WriteString(out, portText(report))
	}
	if err != nil {
		return badInput(err)
	}
	if !report.Clean() {
		return exitStatus(1)
	}
	return nil
}

func portText(r *port.Report) string {
	const placesOfNote = 3
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(quote.Line(fmt.Sprintf(format, args...)) + "\n") }
	counts := map[port.Level]int{}
	for _, c := range r.Causes {
		counts[c.Level] += len(c.Findings)
		line("%s [%s]: %s", c.Level, c.Rule, c.Reason)
		for i, f := range c.Findings {
			if f.Line == 0 {
				line("  %s: %s", f.File, f.Source)
				continue
			}
			if c.Level == port.Note && i == placesOfNote {
				line("  and %d more, which --json lists", len(c.Findings)-i)
				break
			}
			line("  %s:%d: %s", f.File, f.Line, f.Source)
		}
		line("  Fix: %s", c.Fix)
		line("")
	}
	for _, name := range r.Written {
		line("Wrote %s", name)
	}
	var totals []string
	for _, level := range port.Levels {
		if level != port.Note && counts[level] > 0 {
			totals = append(totals, fmt.Sprint(counts[level], " ", level))
		}
	}
	if len(totals) == 0 {
		totals = []string{"none"}
	}
	if r.Silenced > 0 {
		totals = append(totals, fmt.Sprint(r.Silenced, " silenced"))
	}
	line("Findings in %s: %s.", counted(r.Files, "file"), strings.Join(totals, ", "))
	return text.String()
}
