// Command bench times whole Terraform commands against the mock, with this provider and with the official one, and
// prints the figures beside their targets as Markdown. Run it with `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	var options options
	flag.StringVar(&options.provider, "provider", "", "this provider's `binary`")
	flag.StringVar(&options.peer, "peer", "", "the official provider's `binary`, to compare with")
	flag.StringVar(&options.mockProgram, "mock", "", "rfsmock's `binary`")
	flag.BoolVar(
		&options.quick, "quick", false, "only show that the rows work: a tenth of each size and duration, run once",
	)
	names := flag.String("rows", "", "`names` of rows, separated by commas; all by default: "+rowNames())
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, options, *names)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, options options, names string) error {
	rows, err := selectRows(names)
	if err != nil {
		return err
	}
	bench, err := newBench(ctx, options)
	if err != nil {
		return err
	}
	defer bench.close()
	lines, err := bench.runRows(rows)
	_, printErr := fmt.Print(bench.describe() + markdown(lines))
	return errors.Join(err, printErr)
}
