package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// patience is how long another process may take over one answer.
const patience = 2 * time.Minute

// A program times peers. Its arguments are requests, such as "sum/torch", and
// it answers each in turn with a line: the request, a space, and then either
// the milliseconds or the reason that there are none.
type program struct {
	command []string
	env     []string
	err     error // why it cannot run at all
}

func (m *measurement) request() string { return m.row + "/" + m.impl }

// ask fills in the measurements, and passes each to done. If the program dies,
// the request that it was on takes the blame, and a new process gets the rest.
func (p program) ask(pending []*measurement, done func(*measurement)) {
	for len(pending) > 0 {
		err := p.err
		if err == nil {
			pending, err = p.converse(pending, done)
		}
		if len(pending) > 0 {
			pending[0].err = err
			done(pending[0])
			pending = pending[1:]
		}
	}
}

// converse runs one process, and returns what it left unanswered and why.
func (p program) converse(pending []*measurement, done func(*measurement)) ([]*measurement, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	watchdog := time.AfterFunc(patience, cancel)
	defer watchdog.Stop()

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	for _, m := range pending {
		cmd.Args = append(cmd.Args, m.request())
	}
	cmd.Env = append(os.Environ(), p.env...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return pending, err
	}
	if err := cmd.Start(); err != nil {
		return pending, failure(ctx, err, "")
	}
	// The program's own children may keep the pipe open after it is killed.
	context.AfterFunc(ctx, func() { _ = stdout.Close() })

	for lines := bufio.NewScanner(stdout); len(pending) > 0 && lines.Scan(); {
		m := pending[0]
		answer, ok := strings.CutPrefix(lines.Text(), m.request()+" ")
		if !ok {
			continue // a library's chatter
		}
		if m.ms, err = strconv.ParseFloat(answer, 64); err != nil {
			m.err = errors.New(answer)
		}
		done(m)
		pending = pending[1:]
		watchdog.Reset(patience)
	}
	err = cmd.Wait()
	return pending, failure(ctx, err, stderr.String())
}

// failure says in one line why a process gave no answer.
func failure(ctx context.Context, exit error, stderr string) error {
	stderr = strings.TrimSpace(stderr)
	lastWords := stderr[strings.LastIndex(stderr, "\n")+1:]
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("failed: no answer in %v", patience)
	case errors.Is(exit, exec.ErrNotFound), errors.Is(exit, fs.ErrNotExist):
		return fmt.Errorf("not installed: %w", exit)
	case exit == nil:
		return errors.New("failed: exited without an answer")
	case lastWords == "":
		return fmt.Errorf("failed: %w", exit)
	}
	return fmt.Errorf("failed: %w: %s", exit, lastWords)
}
