package harness

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

// Main is the whole of a generated command. The file of each program in sources
// is pSEED/pSEED.go.
func Main(sources fs.FS, programs []prelude.Program) {
	r := &round{sources: sources}
	flag.IntVar(&r.jobs, "jobs", runtime.GOMAXPROCS(0), "how many programs to run at once")
	flag.DurationVar(&r.patience, "timeout", 3*time.Minute, "how long one program may take")
	limit := flag.Duration("for", 0, "start no program after this long on a device")
	seed := flag.Uint64("seed", programs[0].Seed, "the first program to run")
	count := flag.Int("programs", len(programs), "how many to run")
	worker := flag.Bool("worker", false, "serve another run of this command")
	flag.Parse()
	first := slices.IndexFunc(programs, func(p prelude.Program) bool { return p.Seed == *seed })
	switch {
	case flag.NArg() == 0 || r.jobs < 1 || *count < 1:
		fail(fmt.Errorf("usage: %s [-seed N] [-programs M] [-jobs J] [-for TIME] DEVICE [DEVICE...]", os.Args[0]))
	case first < 0:
		fail(fmt.Errorf("no program has seed %d; this file holds %d to %d", *seed, programs[0].Seed, programs[len(programs)-1].Seed))
	case *worker:
		fail(work(programs, flag.Arg(0)))
		return
	}
	r.programs, r.first, r.limit = programs[:first+min(*count, len(programs)-first)], first, *limit
	for _, filter := range flag.Args() {
		fail(r.run(filter))
	}
	if r.failures > 0 {
		os.Exit(1)
	}
}

func fail(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fuzz:", err)
		os.Exit(2)
	}
}

// maxSources is how many failures are shown with their program.
const maxSources = 2

// A round runs programs on one device after another.
type round struct {
	sources         fs.FS
	programs        []prelude.Program
	first, jobs     int
	patience, limit time.Duration

	mu       sync.Mutex
	failures int
}

// A tally is a round's progress on one device. The round's lock guards it.
type tally struct {
	next           int
	began          time.Time
	device         device.Info
	faulted, wrong int
	err            error
}

func (r *round) run(filter string) error {
	t := &tally{next: r.first, began: time.Now()}
	var workers sync.WaitGroup
	for range min(r.jobs, len(r.programs)-r.first) {
		workers.Go(func() {
			err := r.feed(filter, t)
			r.mu.Lock()
			defer r.mu.Unlock()
			t.err = cmp.Or(t.err, err)
		})
	}
	workers.Wait()
	if t.err != nil {
		return fmt.Errorf("%s: %w", filter, t.err)
	}
	fmt.Printf("%s, warp size %d: %d programs from seed %d (%d of them fault) in %.1f s: %d failed\n",
		t.device, t.device.WarpSize, t.next-r.first, r.programs[r.first].Seed, t.faulted, time.Since(t.began).Seconds(), t.wrong)
	return nil
}

// feed keeps one worker busy, and replaces it if it dies.
func (r *round) feed(filter string, t *tally) (err error) {
	var p *process
	for i, ok := r.take(t); ok; i, ok = r.take(t) {
		if p == nil {
			if p, err = start(filter, r.patience); err != nil {
				return err
			}
		}
		info := p.device
		v, err := p.try(i)
		if err != nil {
			p, v.Problem = nil, err.Error()
		}
		r.record(t, info, r.programs[i].Seed, v)
	}
	if p != nil {
		p.stop()
	}
	return nil
}

func (r *round) take(t *tally) (index int, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.next == len(r.programs) || r.limit > 0 && time.Since(t.began) > r.limit {
		return 0, false
	}
	t.next++
	return t.next - 1, true
}

func (r *round) record(t *tally, on device.Info, seed uint64, v verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.device = on; v.Faulted {
		t.faulted++
	}
	if v.Problem == "" {
		return
	}
	t.wrong++
	fmt.Printf("FAIL seed %d on %s, %s\n", seed, on.Filter, v.Problem)
	if r.failures++; r.failures <= maxSources {
		source, err := fs.ReadFile(r.sources, fmt.Sprintf("p%d/p%[1]d.go", seed))
		fail(err)
		for i, line := range strings.Split(strings.TrimSpace(string(source)), "\n") {
			fmt.Printf("%4d %s\n", i+1, line)
		}
	}
	fmt.Printf("To run it alone: go run ./internal/fuzz -seed %d -programs 1 -devices %s\n\n", seed, on.Filter)
}
