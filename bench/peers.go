package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/cores"
	"github.com/anywarp/anywarp/internal/ggmlpeer"
)

//go:embed peers/*.py peers/*.cu peers/*.cuh
var peerSources embed.FS

// peerPrograms is the peers' programs, unpacked and built in a temporary folder.
type peerPrograms struct {
	dir    string
	python string
	ggml   string // the folder of its libraries
	cubErr error  // why there is no CUB program
}

// installPeers unpacks the programs, and compiles CUB's if a suite needs it, so
// that no compiler runs beside something that is being timed.
func installPeers(python, ggml string, suites []*suite) (*peerPrograms, error) {
	dir, err := os.MkdirTemp("", "anywarp-bench")
	if err != nil {
		return nil, err
	}
	p := &peerPrograms{dir: dir, python: python, ggml: ggml}
	if err := cmp.Or(os.CopyFS(dir, peerSources), ggmlpeer.Install(p.path(""))); err != nil {
		p.remove()
		return nil, err
	}
	for _, s := range suites {
		if len(s.requests().cub) > 0 {
			p.cubErr = cmp.Or(p.buildCUB(s.device.Arch), saveLayouts(p.dir, s.size.elements()))
		}
	}
	return p, nil
}

func (p *peerPrograms) remove() { removeTemporary(p.dir) }

func (p *peerPrograms) path(name string) string { return filepath.Join(p.dir, "peers", name) }

func (p *peerPrograms) buildCUB(arch string) error {
	nvcc, err := exec.LookPath("nvcc")
	if err != nil { // NVIDIA's installer leaves PATH alone
		if nvcc, err = exec.LookPath("/usr/local/cuda/bin/nvcc"); err != nil {
			return errors.New("not installed: no nvcc on PATH")
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience) // it takes a minute of one core
	defer cancel()
	cmd := exec.CommandContext(ctx, nvcc, "-O3", "-std=c++17", "-arch="+arch, "-o", p.path("cub"), p.path("cub_peer.cu"))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("nvcc: %w: %s", err, strings.Join(strings.Fields(string(output)), " "))
	}
	return nil
}

// requests is the peers' measurements of a suite, by the program that makes them.
type requests struct{ cub, python, ggml, firstResult, gonum, host []*measurement }

func (s *suite) requests() (all requests) {
	for _, r := range s.results {
		for _, m := range r.peers {
			switch {
			case strings.HasPrefix(m.impl, cub):
				all.cub = append(all.cub, m)
			case m.impl == gonum:
				all.gonum = append(all.gonum, m)
			case m.impl == ownHost:
				all.host = append(all.host, m)
			case strings.HasPrefix(m.impl, rival): // timed with our side
			case strings.HasPrefix(m.impl, ggml):
				all.ggml = append(all.ggml, m)
			case m.row == firstResultRow:
				all.firstResult = append(all.firstResult, m)
			default:
				all.python = append(all.python, m)
			}
		}
	}
	return all
}

// time fills in the peers' measurements of a suite, one process at a time.
func (p *peerPrograms) time(s *suite, log *journal) {
	wanted, env := s.requests(), append(peerEnvironment(s), "BENCH_LAYOUTS="+p.dir, "BENCH_GGML="+p.ggml)
	record := func(m *measurement) { log.record(s.device, m) }

	program{command: []string{p.path("cub")}, env: env, err: p.cubErr}.ask(wanted.cub, record)
	python := program{command: []string{p.python, p.path("main.py")}, env: env}
	python.ask(wanted.python, record)
	python.ask(wanted.ggml, record) // apart, so that it shares its OpenMP with no other library
	for _, m := range wanted.gonum {
		m.ms, m.err = gonumGemm(s)
		record(m)
	}
	for _, m := range wanted.host {
		m.ms, m.err = onHost(s, m.row)
		record(m)
	}
	for _, m := range wanted.firstResult {
		m.ms, m.err = s.method.cold().median(func() (time.Duration, error) {
			_, elapsed, err := coldStart(env, p.python, p.path("first_result.py"), strconv.Itoa(firstResultElements))
			return elapsed, err
		})
		record(m)
	}
}

// peerEnvironment gives the peers the suite's size, method and device.
func peerEnvironment(s *suite) []string {
	set := func(name string, value any) string { return fmt.Sprint(name, "=", value) }
	m := s.size.mixture
	env := []string{
		set("BENCH_SIDE", s.size.side),
		set("BENCH_SMALL", s.size.small),
		set("BENCH_CALLS", s.size.calls),
		set("BENCH_STEPS", s.size.steps),
		set("BENCH_SPEECH", fmt.Sprint(s.size.speech.items, s.size.speech.frames, s.size.speech.classes, s.size.speech.tokens)),
		set("BENCH_CORPUS", s.size.corpus),
		set("BENCH_FEATURES", s.size.features),
		set("BENCH_EXPERTS", fmt.Sprint(m.hidden, m.intermediate, m.experts, m.layers, cores.Shared().Workers())),
		set("BENCH_FILES", s.files),
		set("BENCH_WARM_UP", s.method.warmUp.Seconds()),
		set("BENCH_SPAN", s.method.span.Seconds()),
		set("BENCH_RUNS", s.method.runs),
		// Left alone, numexpr uses only some of a large machine's cores.
		set("NUMEXPR_MAX_THREADS", runtime.NumCPU()),
		set("NUMEXPR_NUM_THREADS", runtime.NumCPU()),
		// A pool of compilers would still be starting while rows are timed.
		set("TORCHINDUCTOR_COMPILE_THREADS", 1),
	}
	if s.device.Backend == "cuda" {
		env = append(env, set("CUDA_VISIBLE_DEVICES", cudaName(s.device, os.Getenv("CUDA_VISIBLE_DEVICES"))))
	}
	return env
}

// cudaName returns what CUDA_VISIBLE_DEVICES calls a GPU, given the value under
// which this process numbered it.
func cudaName(gpu device.Info, visible string) string {
	number := gpu.Filter[strings.LastIndex(gpu.Filter, ":")+1:]
	names := strings.Split(visible, ",")
	if i, err := strconv.Atoi(number); err == nil && visible != "" && i < len(names) {
		return names[i]
	}
	return number
}

// removeTemporary deletes a folder. Leaving one behind spoils no measurement.
func removeTemporary(dir string) { _ = os.RemoveAll(dir) }
