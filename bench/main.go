// Bench times Anywarp beside the fastest ways that PyTorch, CuPy, CUB, NumPy,
// numexpr and ggml have of doing the same work, and checks each of its own results.
//
// Usage:
//
//	go run ./bench [-device FILTER] [-run REGEXP] [-json FILE] [-chart FILE] [-peers=false] [-python PATH] [-ggml DIR]
//
// The GPU rows run when the device is a GPU, and the host rows always. A ratio
// is the peer's time over ours, so above 1 we lead. The exit status is 1 if a
// case of ours fails or is wrong. A missed bar or a missing peer is only shown.
//
// The peers' programs are embedded, so the binary can be copied to a machine
// that has no Go.
//
// # Method
//
// Everybody is timed alike, on normally distributed data: the wall clock runs
// around a call, the release of its result, and a wait for the device. The time
// reported is the median after a warm-up. One thing is timed at a time.
// Ragged rows have the same lengths for everybody, from a file that this writes.
//
// # Adding a row
//
// List it in rows.go, with its bar and its peers. Write our side as a function
// like those in dense.go, and each peer's as one like those in peers/.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
)

type options struct {
	device    string
	run       *regexp.Regexp
	jsonPath  string
	chartPath string
	peers     bool
	python    string
	ggml      string
	files     string // a temporary folder for the inputs that our side shares with the peers

	gpuSize, hostSize size
	method            method
}

func main() {
	exitIfFirstResult()
	exitIfResident()

	o := options{run: regexp.MustCompile(""), gpuSize: gpuSize, hostSize: hostSize, method: standardMethod}
	flag.StringVar(&o.device, "device", "", "`filter` for the device of the GPU rows (default: the best)")
	flag.Func("run", "run only the rows that match this `regexp`", func(s string) (err error) {
		o.run, err = regexp.Compile(s)
		return err
	})
	flag.StringVar(&o.jsonPath, "json", "", "write a line per measurement to this `file`")
	flag.StringVar(&o.chartPath, "chart", "", "draw the ratios in this SVG `file`")
	flag.BoolVar(&o.peers, "peers", true, "time the peers too")
	flag.StringVar(&o.python, "python", "python3", "the `interpreter` for the Python peers")
	flag.StringVar(&o.ggml, "ggml", "", "the `folder` of libggml-base and libggml-cpu, built for this CPU")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "bench: unexpected argument %q\n", flag.Arg(0))
		os.Exit(2)
	}

	if err := run(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options, stdout, stderr io.Writer) (err error) {
	if o.files, err = os.MkdirTemp("", "anywarp-bench-files"); err != nil {
		return err
	}
	defer removeTemporary(o.files)
	suites, err := plan(o, stderr)
	if err != nil {
		return err
	}
	log, err := openJournal(o.jsonPath, stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.close()) }()

	var peers *peerPrograms
	if o.peers {
		if peers, err = installPeers(o.python, o.ggml, suites); err != nil {
			return err
		}
		defer peers.remove()
	}
	for _, s := range suites {
		err = errors.Join(err, s.timeOurs(log))
		if o.peers {
			peers.time(s, log)
		}
		err = errors.Join(err, s.print(stdout))
	}
	if o.chartPath != "" {
		err = errors.Join(err, os.WriteFile(o.chartPath, []byte(chart(suites)), 0o644))
	}
	return err
}
