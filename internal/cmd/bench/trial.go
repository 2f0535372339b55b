package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/fence"
)

const (
	bucket = "artifacts"
	// ampleQuota lifts the mock's quotas above every size that a row uses.
	ampleQuota = 1_000_000
)

// A trial is one provider's working directory with a mock of its own. After its first error it does nothing more, so
// that a row can read as a list of steps.
type trial struct {
	*bench
	*contender
	mock *rfsmock.Server
	// pace is how slow the service is for a timed command. For set-up it is as fast as it can be.
	pace    pace
	workDir string
	fence   *fence.Fence
	err     error
}

type pace struct {
	deployment, planning time.Duration
	requestsPerSecond    int
}

// try runs steps in a new trial.
func try[T any](b *bench, c *contender, steps func(*trial) T) (T, error) {
	config := rfsmock.Config{Replay: true, StackQuota: ampleQuota, PlanQuota: ampleQuota}
	t := &trial{bench: b, contender: c, mock: rfsmock.New(config)}
	defer t.mock.Close()
	t.mock.CreateBucket(bucket, rfsmock.Region)
	t.check(t.mock.Listen("127.0.0.1:0"))

	t.fence = fence.New()

	var err error
	t.workDir, err = os.MkdirTemp(b.dir, c.name())
	t.check(err)
	t.write("provider.tf", c.providerConfig(t.mock.URL()))
	t.prepare("init", "-plugin-dir="+b.pluginDir())
	result := steps(t)
	return result, cmp.Or(t.fence.Close(), t.err)
}

// compare runs the same steps with each provider. Without the official one, its result is the zero value.
func compare[T any](b *bench, steps func(*trial) T) (our, their T, err error) {
	if our, err = try(b, ours, steps); err == nil && b.peer != "" {
		their, err = try(b, official, steps)
	}
	return our, their, err
}

// grow runs the same steps with this provider at a tenth of a size and at that size.
func grow[T any](b *bench, size int, steps func(t *trial, size int) T) (small, large T, err error) {
	if small, err = try(b, ours, func(t *trial) T { return steps(t, tenth(size)) }); err == nil {
		large, err = try(b, ours, func(t *trial) T { return steps(t, size) })
	}
	return small, large, err
}

func tenth(size int) int { return max(size/10, 1) }

func (t *trial) check(err error) { t.err = cmp.Or(t.err, err) }

// each takes n steps, or stops at the trial's first error.
func (t *trial) each(n int, step func(i int) error) {
	for i := 0; i < n && t.err == nil; i++ {
		t.check(step(i))
	}
}

func (t *trial) write(name, text string) {
	if t.err == nil {
		name = filepath.Join(t.workDir, name)
		t.check(os.MkdirAll(filepath.Dir(name), 0o755))
		t.check(os.WriteFile(name, []byte(text), 0o644))
	}
}

// prepare runs a command that is not timed.
func (t *trial) prepare(args ...string) { t.execute(args, (*exec.Cmd).Wait) }

// once times a command that changes something.
func (t *trial) once(args ...string) sample { return t.timed(args, (*exec.Cmd).Wait) }

// repeat times a command that changes nothing, and returns its median run. A first run, which does not count, warms
// the caches and is watched for the provider's memory.
func (t *trial) repeat(args ...string) sample {
	var peak int64
	first := t.timed(args, func(cmd *exec.Cmd) error {
		stop := watchMemory(cmd.Process.Pid)
		defer func() { peak = stop() }()
		return cmd.Wait()
	})
	samples := []sample{first}
	if !t.quick {
		samples = make([]sample, repetitions(first.wall))
		for i := range samples {
			samples[i] = t.once(args...)
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	median := samples[len(samples)/2]
	median.peakMemory = peak
	return median
}

// repetitions is how often to time a command of that length: the shorter it is, the more noise matters.
func repetitions(length time.Duration) int {
	switch {
	case length < time.Second:
		return 7
	case length < 15*time.Second:
		return 3
	default:
		return 1
	}
}

// planWithoutChanges fails if the plan has any.
func (t *trial) planWithoutChanges() sample { return t.repeat("plan", "-detailed-exitcode") }

// expect fails unless the command printed phrase, which shows that it did the work that it is timed for.
func (t *trial) expect(s sample, phrase string) sample {
	if !strings.Contains(s.output, phrase) {
		t.check(fmt.Errorf("the output lacks %q:\n%s", phrase, tail(s.output)))
	}
	return s
}

func (t *trial) timed(args []string, wait func(*exec.Cmd) error) sample {
	t.setPace(latency, t.pace)
	defer t.setPace(0, pace{})
	t.mock.ClearRequests()
	earlier := len(t.mock.Runs())
	start := time.Now()
	output := t.execute(args, wait)
	return sample{wall: time.Since(start), output: output, requests: t.mock.Requests(), runs: t.mock.Runs()[earlier:]}
}

func (t *trial) setPace(latency time.Duration, p pace) {
	t.mock.Configure(func(c *rfsmock.Config) {
		c.Latency, c.RequestsPerSecond = latency, p.requestsPerSecond
		c.DeployDuration, c.DeleteDuration, c.PlanDuration = p.deployment, p.deployment, p.planning
	})
}

func (t *trial) execute(args []string, wait func(*exec.Cmd) error) string {
	if t.err != nil {
		return ""
	}
	var output bytes.Buffer
	cmd := t.command(t.cli, append(slices.Clone(args), "-no-color")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.workDir, &output, &output
	cmd.Env = append(cmd.Env, t.fence.Environment()...)
	err := cmd.Start()
	if err == nil {
		err = wait(cmd)
	}
	if err != nil {
		t.check(fmt.Errorf("%s with %s: %w\n%s", strings.Join(args, " "), t.name(), err, tail(output.String())))
	}
	return output.String()
}

func tail(output string) string { return output[max(len(output)-2000, 0):] }
