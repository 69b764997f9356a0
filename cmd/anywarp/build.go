package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/builder"
	"github.com/anywarp/anywarp/internal/builder/scan"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
)

const buildHelp = `Compile kernels ahead of time, for any GPU. No GPU is needed.

A PACKAGE gives the kernels that it, and what it imports, visibly instantiates.
A RECORDING gives those that a program used while ` + record.Variable + ` named that file.
With neither, a representative set of Anywarp's own kernels is built.

Each target gets a folder in DIR, of .ptx or .hsaco files and an index. A program
that embeds DIR and calls kernel.RegisterBuild needs no compiler for those kernels.
It also uses the plans that anywarp tune had saved for those targets.`

type buildFlags struct {
	arch           []string
	dir, sdk, tags string
}

func newBuildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use:   "build --arch LIST -o DIR [PACKAGE | RECORDING]...",
		Short: "Compile kernels ahead of time",
		Long:  buildHelp,
		Example: "  anywarp build --arch sm_90,gfx90a:xnack-,gfx94X-dcgpu -o prebuilt ./...\n" +
			"  " + record.Variable + "=run.jsonl go run . && anywarp build --arch gfx1100 -o prebuilt run.jsonl",
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.build(args, cmd.OutOrStdout(), newStatus(cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().StringArrayVar(&flags.arch, "arch", nil, "a `LIST` of architectures and families, separated by commas")
	cmd.Flags().StringVarP(&flags.dir, "output", "o", "", "the `DIR` to build into")
	cmd.Flags().StringVar(&flags.sdk, "sdk", "", "a `DIR` to look in first for ROCm, DTK or CUDA")
	cmd.Flags().StringVar(&flags.tags, "tags", "", "the build `TAGS` that the packages are built with")
	completeFlag(cmd, "arch", completeTarget)
	completeFlag(cmd, "output", completeFolder)
	completeFlag(cmd, "sdk", completeFolder)
	return cmd
}

func (f *buildFlags) build(args []string, out io.Writer, status *status) error {
	defer status.clear()
	if f.arch == nil || f.dir == "" {
		return errors.New("build needs both --arch and -o, as in: anywarp build --arch sm_90,gfx942 -o prebuilt")
	}
	targets, err := target.ParseList(strings.Join(f.arch, ","))
	if err != nil {
		return err
	}
	if err := preferSDK(f.sdk); err != nil {
		return err
	}
	b, err := builder.New(targets)
	if err != nil {
		return err
	}
	for _, note := range b.Notes {
		status.say("%s", note)
	}
	if b.Tuning, err = gemm.UserTuning(); err != nil {
		return err
	}
	all, err := f.gather(args, status)
	if err != nil {
		return err
	}
	status.explainTuning(b, targets, all.Products)
	products, err := b.Build(f.dir, all.Kernels, status.progress)
	if err != nil {
		return err
	}
	status.clear()
	_, err = io.WriteString(out, buildReport(f.dir, products))
	return err
}

func preferSDK(dir string) error {
	if dir == "" {
		return nil
	}
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("--sdk: %w", err)
	}
	return os.Setenv(sdk.Variable, dir+string(filepath.ListSeparator)+os.Getenv(sdk.Variable))
}

// gather returns the kernels and products that the arguments stand for.
func (f *buildFlags) gather(args []string, status *status) (all record.Recording, err error) {
	if len(args) == 0 {
		all.Kernels, err = builder.Sample()
		return all, err
	}
	var patterns []string
	for _, arg := range args {
		if !isRecording(arg) {
			patterns = append(patterns, arg)
			continue
		}
		r, err := record.Read(arg)
		if err != nil {
			return all, err
		}
		for _, line := range r.Cut {
			status.say("warning: %s:%d: skipping a kernel whose line is cut short or damaged", arg, line)
		}
		all.Kernels, all.Products = append(all.Kernels, r.Kernels...), append(all.Products, r.Products...)
	}
	if patterns != nil {
		status.say("reading %s", strings.Join(patterns, " "))
		found, err := scan.Packages(patterns, f.tags, f.dir)
		if err != nil {
			return all, err
		}
		status.explain(found, len(patterns) < len(args))
		all.Kernels = append(all.Kernels, found.Kernels...)
	}
	if len(all.Kernels) == 0 {
		return all, fmt.Errorf("found no kernels in %s", strings.Join(args, " "))
	}
	return all, nil
}

// isRecording tells a file from a package, which is a folder, an import path or Go files.
func isRecording(arg string) bool {
	if info, err := os.Stat(arg); err == nil {
		return !info.IsDir() && filepath.Ext(arg) != ".go"
	}
	return filepath.Ext(arg) == ".jsonl"
}
