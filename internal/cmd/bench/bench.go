package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const (
	// latency is what the mock adds to every request of a timed command.
	latency = 30 * time.Millisecond
	// stagger parts the starts of rows that run side by side, so that their bursts of work rarely meet.
	stagger = 3500 * time.Millisecond
)

type options struct {
	provider, peer, mockProgram string
	quick                       bool
}

// A bench holds what all rows share.
type bench struct {
	options
	ctx        context.Context
	cli        string
	cliVersion string
	dir        string // scratch
}

func newBench(ctx context.Context, options options) (*bench, error) {
	if options.provider == "" || options.mockProgram == "" {
		return nil, errors.New("-provider and -mock are required; make bench builds both")
	}
	cli, err := engine.FindCLI()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	b := &bench{options: options, ctx: ctx, cli: cli, dir: dir}
	banner, err := b.command(cli, "version").Output()
	b.cliVersion, _, _ = strings.Cut(string(banner), "\n")
	if err = errors.Join(err, ours.install(b.provider, b.pluginDir())); err == nil && b.peer != "" {
		err = official.install(b.peer, b.pluginDir())
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() { _ = os.RemoveAll(b.dir) }

func (b *bench) pluginDir() string { return filepath.Join(b.dir, "plugins") }

// command prepares a program that sees none of the user's settings or keys.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Env = []string{
		"HOME=" + b.dir, "TMPDIR=" + os.TempDir(), "CHECKPOINT_DISABLE=1", "TF_INPUT=0",
		"TF_ACC_TERRAFORM_PATH=" + b.cli,
	}
	cmd.Env = append(cmd.Env, "RFS_MOCK_TERRAFORM="+os.Getenv("RFS_MOCK_TERRAFORM"))
	// Terraform stops its providers when it is interrupted, but not when it is killed.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

// scaled shrinks a size or a duration for a quick run.
func scaled[T int | time.Duration](b *bench, full T) T {
	if b.quick {
		return max(full/10, 1)
	}
	return full
}

func (b *bench) describe() string {
	text := fmt.Sprintf("%s, %s/%s, %d cores, against the mock with %v per request.\n", b.cliVersion, runtime.GOOS,
		runtime.GOARCH, runtime.NumCPU(), latency)
	if b.quick {
		text += "This was a quick run: the targets are those of the full sizes.\n"
	}
	return text
}

// runRows runs the rows that mostly sleep side by side, and then the others one at a time. A row that fails does not
// stop the rest.
func (b *bench) runRows(rows []row) ([]line, error) {
	lines, errs := make([][]line, len(rows)), make([]error, len(rows))
	runRow := func(i int) {
		start := time.Now()
		if lines[i], errs[i] = rows[i].measure(b); errs[i] != nil {
			lines[i], errs[i] = nil, fmt.Errorf("%s: %w", rows[i].name, errs[i])
			log.Printf("%s failed", rows[i].name)
			return
		}
		log.Printf("%s took %v", rows[i].name, time.Since(start).Round(time.Second))
	}
	var sleepers sync.WaitGroup
	for i, row := range rows {
		if row.sleeps {
			sleepers.Go(func() { runRow(i) })
			time.Sleep(scaled(b, stagger))
		}
	}
	sleepers.Wait()
	for i, row := range rows {
		if !row.sleeps && b.ctx.Err() == nil {
			runRow(i)
		}
	}
	return slices.Concat(lines...), errors.Join(errors.Join(errs...), b.ctx.Err())
}
