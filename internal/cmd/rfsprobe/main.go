// Command rfsprobe finds out by experiment what RFS does where it is not documented. It makes a few objects that cost
// nothing, deletes them again, and prints a report that holds no secret and no account id.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

func main() {
	if err := run(untilSignal(), os.Args[1:], os.Getenv, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "rfsprobe:", err)
		os.Exit(1)
	}
}

// untilSignal returns a context that ends on Ctrl-C, on SIGTERM, or when the terminal is closed.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup asks for the run to go on
		signals = append(signals, syscall.SIGHUP)
		// A closing terminal may send SIGHUP twice, so it stays caught during the clean-up.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the clean-up too.
	return ctx
}

// run writes the report to out, and what it is doing to progress.
func run(
	ctx context.Context, args []string, getenv func(string) string, out, progress io.Writer, options ...cloud.Option,
) error {
	lab := laboratory{prefix: "rfsprobe-" + strings.ToLower(rand.Text()[:8])}
	flags := flag.NewFlagSet("rfsprobe", flag.ExitOnError)
	flags.StringVar(&lab.account, "account", "",
		"`id` of the account that the keys belong to, to confirm that objects may be made in it")
	flags.StringVar(&lab.administrationAgency, "administration-agency", "",
		"`name` of an administration agency, to try stack instances too")
	flags.StringVar(&lab.managedAgency, "managed-agency", "",
		"`name` of the managed agency in this same account that goes with it")
	_ = flags.Parse(args) // exits on an error
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: see -help", flags.Arg(0))
	case (lab.administrationAgency == "") != (lab.managedAgency == ""):
		return errors.New("give both -administration-agency and -managed-agency, or neither")
	}
	var err error
	if lab.session, err = signIn(ctx, lab.account, getenv, options); err != nil {
		return err
	}

	_, _ = fmt.Fprintf(progress, "All names start with %s. Ctrl-C stops, and deletes what was made.\n", lab.prefix)
	var found report
	for _, e := range experiments {
		if ctx.Err() == nil {
			_, _ = fmt.Fprintf(progress, "Trying: %s\n", e.title)
		}
		found = append(found, lab.conduct(ctx, e))
	}
	if _, err := io.WriteString(out, found.String()); err != nil {
		return err
	}
	switch {
	case len(found.leftBehind()) > 0:
		return errors.New("some objects could not be deleted; the report names them")
	case ctx.Err() != nil:
		return errors.New("interrupted; all that was made has been deleted")
	case found.incomplete():
		return errors.New("some experiments could not be finished; the report says why")
	default:
		return nil
	}
}
