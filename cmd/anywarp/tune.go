package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/tuner"
)

const tuneHelp = `Measure the ways to multiply matrices of given shapes, and save the fastest.

A SHAPE is ROWSxCOLUMNSxDEPTH (M, N and K), or BATCHESxROWSxCOLUMNSxDEPTH.
A RECORDING gives the products that a program made while ` + record.Variable + ` named that file.

Each plan's result is checked before it may win. A shape's winner is saved as soon
as it is known, in the file that ` + gemm.TuningVariable + ` names, or else in your configuration
folder. Programs read that file, and anywarp build includes it.`

type tuneFlags struct {
	filter                string
	types, layouts, plans []string
	groups                int
	tf32, dry             bool
	budget                time.Duration
}

func newTuneCommand() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [flags] (SHAPE | RECORDING)...",
		Short: "Find the fastest matrix products for your shapes",
		Long:  tuneHelp,
		Example: "  anywarp tune --type bfloat16 --layout NN,NT 4096x4096x4096 32x512x512x64\n" +
			"  " + record.Variable + "=run.jsonl go run . && anywarp tune run.jsonl",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			context.AfterFunc(ctx, stop) // a second interrupt need not wait for a kernel
			return f.tune(ctx, args, cmd.OutOrStdout(), newStatus(cmd.ErrOrStderr()))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.filter, "device", "", "the device's `FILTER` (default: "+catalog.Variable+", else the best device)")
	flags.StringSliceVar(&f.types, "type", []string{"float32"}, "a `LIST` of float32, float64, float16, bfloat16 and int8")
	flags.StringSliceVar(&f.layouts, "layout", []string{"NN"}, "a `LIST` of NN, NT, TN and TT, where T marks a transposed factor")
	flags.IntVar(&f.groups, "groups", 0, "share the rows out among `N` right factors")
	flags.BoolVar(&f.tf32, "tf32", false, "allow TF32")
	flags.StringSliceVar(&f.plans, "plan", nil, "try only this `LIST` of plans, in which own stands for all of Anywarp's")
	flags.DurationVar(&f.budget, "time", 50*time.Millisecond, "how long to measure each plan")
	flags.BoolVar(&f.dry, "dry-run", false, "measure, and save nothing")
	completeFlag(cmd, "device", completeFilter)
	completeFlag(cmd, "type", completeList("float32", "float64", "float16", "bfloat16", "int8"))
	completeFlag(cmd, "layout", completeList("NN", "NT", "TN", "TT"))
	return cmd
}

func (f *tuneFlags) tune(ctx context.Context, args []string, out io.Writer, status *status) error {
	defer status.clear()
	shapes, err := f.shapes(args)
	if err != nil {
		return err
	}
	path := gemm.TuningPath()
	if err := f.check(path); err != nil {
		return err
	}
	q, err := catalog.Default.Open(f.filter)
	if err != nil {
		return err
	}
	defer q.Close() //nolint:errcheck // the work was done by its children
	status.say("tuning on %s, %s", q.Device(), q.Device().Info().Name)

	var (
		t        = tuner.Tuner{Queue: q, Plans: f.plans, Budget: f.budget}
		saved    int
		failures []error
	)
	for i, shape := range shapes {
		t.Progress = func(what string) { status.step(i+1, len(shapes), shape.Spelling().String()+": "+what) }
		result, err := t.Tune(ctx, shape)
		status.clear()
		if ctx.Err() != nil {
			failures = append(failures, fmt.Errorf("interrupted after %d of %d shapes", i, len(shapes)))
			break
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", shape.Spelling(), err))
			continue
		}
		// Saving comes first, since writing to a closed pipe ends the process.
		if winner, ok := t.Winner(result); !ok {
			failures = append(failures, fmt.Errorf("%s: no plan worked", shape.Spelling()))
		} else if !f.dry {
			if err = tuner.Save(path, winner); err == nil {
				saved++
			}
		}
		if _, unwritten := io.WriteString(out, tuneReport(result)); err != nil || unwritten != nil {
			return cmp.Or(err, unwritten)
		}
	}
	if saved > 0 {
		_, err = fmt.Fprintf(out, "winners saved in %s: %d\n", path, saved)
	}
	return errors.Join(append(failures, err)...)
}

// check finds what would go wrong later, before any time is spent.
func (f *tuneFlags) check(path string) error {
	for _, name := range f.plans {
		if _, err := gemm.Parse(name); err != nil && name != gemm.Own {
			return fmt.Errorf("--plan: %w", err)
		}
	}
	switch {
	case f.budget <= 0:
		return fmt.Errorf("--time is %v, and must be positive", f.budget)
	case f.dry:
		return nil
	case path == "":
		return fmt.Errorf("there is nowhere to save the winners; set %s to a file, or give --dry-run", gemm.TuningVariable)
	}
	return tuner.Save(path)
}

var shapeText = regexp.MustCompile(`^(?:(\d+)[xX×])?(\d+)[xX×](\d+)[xX×](\d+)$`)

// shapes returns what the arguments stand for, each once.
func (f *tuneFlags) shapes(args []string) ([]tuner.Shape, error) {
	var shapes []tuner.Shape
	for _, arg := range args {
		spellings, packed, err := f.spell(arg)
		if err != nil {
			return nil, err
		}
		for _, s := range spellings {
			p, err := s.Problem()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", arg, err)
			}
			if shape := (tuner.Shape{Problem: p, Packed: packed}); !slices.Contains(shapes, shape) {
				shapes = append(shapes, shape)
			}
		}
	}
	if shapes == nil {
		return nil, errors.New("tune needs a shape and a type, as in: anywarp tune --type bfloat16 4096x4096x4096")
	}
	return shapes, nil
}

func (f *tuneFlags) spell(arg string) (spellings []gemm.Spelling, packed bool, err error) {
	fields := shapeText.FindStringSubmatch(arg)
	if fields == nil && isRecording(arg) {
		r, err := record.Read(arg)
		if err == nil && len(r.Products) == 0 {
			err = fmt.Errorf("%s records no matrix product", arg)
		}
		for _, p := range r.Products {
			spellings = append(spellings, p.Spelling)
		}
		return spellings, false, err
	} else if fields == nil {
		return nil, false, fmt.Errorf("%q is neither a recording nor a shape, such as 4096x4096x1024 for rows, columns and depth", arg)
	}
	size := func(i int) int { n, _ := strconv.Atoi(cmp.Or(fields[i], "1")); return n } // too great a number stays so
	for _, t := range f.types {
		for _, layout := range f.layouts {
			spellings = append(spellings, gemm.Spelling{
				Type: strings.TrimSpace(t), Layout: strings.TrimSpace(layout), TF32: f.tf32,
				Batches: size(1), Rows: size(2), Columns: size(3), Depth: size(4), Groups: f.groups,
			})
		}
	}
	return spellings, true, nil
}

// tuneReport lists a problem's plans, from the fastest down.
func tuneReport(r tuner.Result) string {
	rows := []string{"PLAN\tMS\tTFLOP/S\tNOTE"}
	for i, trial := range r.Trials {
		figures, notes := "-\t-", []string{}
		if seconds := trial.Time.Seconds(); trial.Err != nil {
			notes = append(notes, strings.Join(strings.Fields(trial.Err.Error()), " "))
		} else if figures = fmt.Sprintf("%.4f\t%.4g", seconds*1e3, 2*r.Problem.Products()/seconds/1e12); i == 0 {
			notes = append(notes, "fastest")
		}
		if trial.Plan == r.Default {
			notes = append(notes, "our default")
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s", trial.Plan, figures, cmp.Or(strings.Join(notes, ", "), "-")))
	}
	return r.Problem.Spelling().String() + "\n" + table(rows) + "\n"
}
