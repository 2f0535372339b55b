// Command rfsmock serves a mocked RFS on loopback until it is interrupted, and prints the
// environment that points the provider at it.
package main

import (
	"cmp"
	"context"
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
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	stopEngine, err := startEngine(ctx, &opts.config, opts.provider)
	if err != nil {
		return err
	}
	defer stopEngine()

	server := rfsmock.New(opts.config)
	defer server.Close()
	var lastAddress string
	if opts.stateDir != "" {
		if lastAddress, err = server.KeepState(opts.stateDir); err != nil {
			return fmt.Errorf("-state: %w", err)
		}
	}
	server.CreateBucket(opts.bucket, rfsmock.Region)
	if err := server.FollowScenario(opts.scenario, log.New(os.Stderr, "rfsmock: ", 0)); err != nil {
		return err
	}
	if err := server.Listen(cmp.Or(opts.address, lastAddress, "127.0.0.1:0")); err != nil {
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
