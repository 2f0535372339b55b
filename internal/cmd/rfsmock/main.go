// Command rfsmock serves a mocked RFS on loopback until it is interrupted, and prints the
// environment that points the provider at it.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rfsmock:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var config rfsmock.Config
	flags := flag.NewFlagSet("rfsmock", flag.ExitOnError)
	address := flags.String("listen", "", "loopback `address` to listen on (default: that of -state, or a free port)")
	stateDir := flags.String("state", "", "`directory` that keeps everything over a restart")
	scenario := flags.String("scenario", "", "`file` of buckets, accounts, rights and failures, open to edits")
	bucket := flags.String("bucket", "artifacts", "`name` of an OBS bucket to create, for artifact_bucket")
	otherReadings := flags.Bool("other-readings", false,
		"play the less likely reading of all that RFS leaves undocumented")
	flags.Var(&config.Readings, "readings", "`list` of single readings to play, as rfsprobe prints it")
	flags.DurationVar(&config.DeployDuration, "deploy-duration", 0, "least time that a deployment takes")
	flags.DurationVar(&config.DeleteDuration, "delete-duration", 0, "least time that a deletion takes")
	flags.DurationVar(&config.PlanDuration, "plan-duration", 0, "least time that an execution plan takes")
	flags.DurationVar(&config.Latency, "latency", 0, "delay of every request")
	flags.StringVar(&config.ProviderVersions, "provider-versions", engine.DefaultProviderVersions,
		"`range` of the official provider's releases that templates can ask for")
	provider := flags.String("provider", "", "`path` of the official provider's binary, to validate and plan templates")
	_ = flags.Parse(args) // exits on an error
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: see -help", flags.Arg(0))
	}
	if *otherReadings {
		_ = config.Readings.Set("other," + config.Readings.String()) // It takes what it has printed.
	}
	stopEngine, err := startEngine(ctx, &config, *provider)
	if err != nil {
		return err
	}
	defer stopEngine()

	server := rfsmock.New(config)
	defer server.Close()
	var lastAddress string
	if *stateDir != "" {
		if lastAddress, err = server.KeepState(*stateDir); err != nil {
			return fmt.Errorf("-state: %w", err)
		}
	}
	server.CreateBucket(*bucket, rfsmock.Region)
	if err := server.FollowScenario(*scenario, log.New(os.Stderr, "rfsmock: ", 0)); err != nil {
		return err
	}
	if err := server.Listen(cmp.Or(*address, lastAddress, "127.0.0.1:0")); err != nil {
		return fmt.Errorf("%w: give another address with -listen", err)
	}
	if err := server.SaveState(); err != nil {
		return fmt.Errorf("-state: %w", err)
	}
	// One write, so that a script that has seen any of it has seen it all.
	if _, err := io.WriteString(out, exports(server.Environment())); err != nil {
		return err
	}
	<-ctx.Done()
	return server.SaveState()
}

// exports gives variables in the form that a shell can source.
func exports(environment map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		fmt.Fprintf(&text, "export %s='%s'\n", name, environment[name])
	}
	return text.String()
}
