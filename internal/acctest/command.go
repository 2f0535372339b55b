package acctest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http/httptrace"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
)

// commandTimeout turns a command that hangs into a failure that shows its output.
const commandTimeout = 5 * time.Minute

// Command is a run of the CLI that is under way.
type Command struct {
	t       *testing.T
	process *exec.Cmd
	wait    func() error
	killed  atomic.Bool

	stdout, output, log syncBuffer
}

// Start starts a command, which is killed if it outlives the test.
func (w *Workspace) Start(args ...string) *Command {
	w.t.Helper()
	timeout := commandTimeout
	if live() {
		timeout = 2 * time.Hour
	}
	// Not the test's context, which has ended by the time that a cleanup destroys what is left.
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	w.t.Cleanup(cancel)
	c := &Command{t: w.t, process: exec.CommandContext(ctx, w.cli.Path, args...)}
	host, err := startPluginHost(ctx, w.provider, c.scope)
	w.must(err)
	c.process.Dir = w.Dir
	c.process.Stdout, c.process.Stderr = io.MultiWriter(&c.stdout, &c.output), &c.output
	c.process.Env = append([]string{
		host.environment(w.peerDir != ""), "HOME=" + w.home, "TMPDIR=" + w.home, "PATH=" + os.Getenv("PATH"),
		"CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color", "TF_INPUT=0", "TF_IN_AUTOMATION=1",
		"GOGC=400", // a short-lived CLI spends much of its time collecting garbage
	}, w.Env...)
	if err := c.process.Start(); err != nil {
		w.must(cmp.Or(err, host.stop()))
	}
	c.wait = sync.OnceValue(func() error {
		err := c.process.Wait()
		if _, exited := errors.AsType[*exec.ExitError](err); exited {
			err = ctx.Err() // an exit code is for the test to judge, unless the timeout caused it
		}
		return cmp.Or(host.stop(), err)
	})
	w.t.Cleanup(func() {
		cancel()
		_ = c.wait()
	})
	return c
}

// scope gives the provider what a process of its own would have: a log, at TRACE, and connections that die with it.
// The plugin library can only send the logs of all tests to one place, chosen by the environment.
func (c *Command) scope(ctx context.Context) context.Context {
	closeIfKilled := func(got httptrace.GotConnInfo) {
		if c.killed.Load() {
			_ = got.Conn.Close()
		}
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: closeIfKilled})
	return tflogtest.RootLogger(ctx, &c.log)
}

// Kill is kill -9 of the CLI and its provider. No later request of the provider leaves, not even one that cleans up.
// Any goroutine may call it. From a fault's Callback, it lets the service still act on that call.
func (c *Command) Kill() {
	c.killed.Store(true)
	if err := c.process.Process.Kill(); err != nil {
		c.t.Errorf("killing %s: %v", c.process, err)
	}
}

// Interrupt presses Ctrl-C once. Any goroutine may call it.
func (c *Command) Interrupt() {
	if err := c.process.Process.Signal(os.Interrupt); err != nil {
		c.t.Errorf("interrupting %s: %v", c.process, err)
	}
}

// Wait returns once the command has ended.
func (c *Command) Wait() *Result {
	c.t.Helper()
	if err := c.wait(); err != nil {
		c.t.Fatalf("%s: %v\n%s", c.process, err, c.output.String())
	}
	return &Result{
		ExitCode: c.process.ProcessState.ExitCode(),
		Stdout:   c.stdout.String(),
		Output:   c.output.String(),
		Log:      c.log.String(),
		t:        c.t,
		command:  strings.Join(c.process.Args[1:], " "),
	}
}

// Result is the outcome of a command. Its checks end the test if they fail, and can be chained.
type Result struct {
	ExitCode int
	Stdout   string
	Output   string // stdout and stderr together
	Log      string // the provider's, at TRACE, as JSON lines

	t       *testing.T
	command string
}

// Succeeds checks for exit code 0.
func (r *Result) Succeeds() *Result {
	r.t.Helper()
	return r.Exits(0)
}

// Fails checks for exit code 1, and that the output Says each phrase.
func (r *Result) Fails(phrases ...string) *Result {
	r.t.Helper()
	return r.Exits(1).Says(phrases...)
}

// Exits checks the exit code.
func (r *Result) Exits(code int) *Result {
	r.t.Helper()
	if r.ExitCode != code {
		r.t.Fatalf("%s: exit code %d, want %d\n%s", r.command, r.ExitCode, code, r.Output)
	}
	return r
}

// Says checks that the output has each phrase, however the CLI has wrapped and aligned it.
func (r *Result) Says(phrases ...string) *Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !r.Contains(phrase) {
			r.t.Fatalf("%s: the output lacks %q\n%s", r.command, phrase, r.Output)
		}
	}
	return r
}

// DoesNotSay checks that the output has none of the phrases.
func (r *Result) DoesNotSay(phrases ...string) *Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if r.Contains(phrase) {
			r.t.Fatalf("%s: the output has %q\n%s", r.command, phrase, r.Output)
		}
	}
	return r
}

// Contains reports whether the output has the phrase. Any run of white space equals any other.
func (r *Result) Contains(phrase string) bool {
	unwrap := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return strings.Contains(unwrap(r.Output), unwrap(phrase))
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
