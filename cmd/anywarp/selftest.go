package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/conformance"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/selftest"
)

const reportsURL = "https://github.com/anywarp/anywarp/issues"

type selftestOptions struct {
	filter, pattern string
	patience        time.Duration
	asJSON          bool
	workFrom        int
}

func newSelftestCommand() *cobra.Command {
	var o selftestOptions
	cmd := &cobra.Command{
		Use:   "selftest [FILTER]",
		Short: "Run the conformance checks on a device, and print a report",
		Long: "Run the conformance checks on a device, and print a report.\n\n" +
			"The first run compiles several hundred kernels, which takes minutes on some devices.\n" +
			"Progress goes to standard error, and nothing is sent anywhere. The exit status is 1 if a check fails.",
		Example:           "  anywarp selftest hip > report.txt\n  anywarp selftest opencl:gpu --run threads/",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFilter,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && o.filter != "" {
				return errors.New("name the device once, with --device or as the argument")
			}
			o.filter += strings.Join(args, "")
			checks, err := o.checks()
			switch {
			case err != nil:
				return err
			case o.workFrom >= 0:
				return selftest.Serve(cmd.OutOrStdout(), o.filter, checks[min(o.workFrom, len(checks)):])
			}
			return o.supervise(cmd, checks)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.filter, "device", "", "the device's `FILTER` (default: "+catalog.Variable+", else the best device)")
	flags.StringVar(&o.pattern, "run", "", "run only the checks whose names match this `REGEXP`")
	flags.DurationVar(&o.patience, "timeout", 10*time.Minute, "the most that one check may take")
	flags.BoolVar(&o.asJSON, "json", false, "print the report as JSON, with every check")
	flags.IntVar(&o.workFrom, "work-from", -1, "be the worker process, from this check on")
	flags.Lookup("work-from").Hidden = true
	completeFlag(cmd, "device", completeFilter)
	return cmd
}

func (o selftestOptions) checks() ([]check.Check, error) {
	if o.patience <= 0 {
		return nil, fmt.Errorf("--timeout is %v, and must be positive", o.patience)
	}
	pattern, err := regexp.Compile(o.pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	checks := slices.DeleteFunc(conformance.Checks(), func(c check.Check) bool { return !pattern.MatchString(c.Name) })
	if len(checks) == 0 {
		return nil, fmt.Errorf("--run: no check matches %q; names start with a part, such as language/, threads/ or arrays/", o.pattern)
	}
	return checks, nil
}

func (o selftestOptions) supervise(cmd *cobra.Command, checks []check.Check) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	suite := &selftest.Suite{Patience: o.patience, Worker: selftestWorker(self, o.filter, o.pattern)}
	for _, c := range checks {
		suite.Names = append(suite.Names, c.Name)
	}
	suite.Progress = func(r selftest.Result) {
		cmd.PrintErrf("[%d/%d] %s %s\n", len(suite.Results), len(checks), r.Name, r.Verdict)
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	start := time.Now()
	unfinished := suite.Run(ctx)
	if suite.Results == nil {
		return unfinished
	}
	report := newSelftestReport(suite, time.Since(start))
	if o.asJSON {
		err = writeJSON(cmd.OutOrStdout(), report)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), report.text())
	}
	if report.Failed > 0 {
		err = cmp.Or(err, fmt.Errorf("%d of %d checks failed", report.Failed, len(checks)))
	}
	return cmp.Or(unfinished, err)
}

func selftestWorker(self, filter, pattern string) func(context.Context, int) *exec.Cmd {
	return func(ctx context.Context, first int) *exec.Cmd {
		return exec.CommandContext(ctx, self, "selftest", "--device="+filter, "--run="+pattern, "--work-from="+strconv.Itoa(first))
	}
}

type selftestReport struct {
	Version  int               `json:"anywarp_selftest"`
	Anywarp  string            `json:"anywarp"`
	Platform string            `json:"platform"`
	Device   foundDevice       `json:"device"`
	Seconds  float64           `json:"seconds"`
	Passed   int               `json:"passed"`
	Failed   int               `json:"failed"`
	Skipped  int               `json:"skipped"`
	NotRun   int               `json:"not_run"`
	Checks   []selftest.Result `json:"checks"`
}

func newSelftestReport(s *selftest.Suite, elapsed time.Duration) selftestReport {
	counts := map[selftest.Verdict]int{}
	for _, result := range s.Results {
		counts[result.Verdict]++
	}
	return selftestReport{
		Version:  selftestVersion,
		Anywarp:  release(),
		Platform: platform(),
		Device:   foundDevice(s.Device),
		Seconds:  elapsed.Round(time.Second / 10).Seconds(),
		Passed:   counts[selftest.Passed],
		Failed:   counts[selftest.Failed],
		Skipped:  counts[selftest.Skipped],
		NotRun:   len(conformance.Checks()) - len(s.Results),
		Checks:   s.Results,
	}
}

func (r selftestReport) text() string {
	lines := []string{fmt.Sprintf("Anywarp %s, %s\n", r.Anywarp, r.Platform), r.Device.details()}
	for _, result := range r.Checks {
		if result.Verdict != selftest.Passed {
			entry := fmt.Sprintf("%s %s\n%s", result.Name, result.Verdict, strings.Join(result.Messages, "\n"))
			lines = append(lines, strings.ReplaceAll(entry, "\n", "\n  ")+"\n")
		}
	}
	lines = append(lines, fmt.Sprintf("%d passed, %d failed, %d skipped and %d not run, in %v s.", r.Passed, r.Failed, r.Skipped, r.NotRun, r.Seconds))
	if r.Device.Kind != "gpu" {
		lines = append(lines, "This device is not a GPU. If you meant to test one, 'anywarp devices' says why it was not found.")
	}
	if r.Device.Kind == "gpu" || r.Failed > 0 {
		lines = append(lines, "Please send us this report, whatever it says: "+reportsURL)
	}
	return strings.Join(lines, "\n") + "\n"
}
