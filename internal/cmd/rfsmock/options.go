package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// options are what the command line asks for.
type options struct {
	config                                        rfsmock.Config
	address, stateDir, scenario, bucket, provider string
}

func parseOptions(args []string) (options, error) {
	var o options
	config := &o.config
	flags := flag.NewFlagSet("rfsmock", flag.ExitOnError)
	flags.StringVar(&o.address, "listen", "",
		"loopback `address` to listen on (default: that of -state, or a free port)")
	flags.StringVar(&o.stateDir, "state", "", "`directory` that keeps everything over a restart")
	flags.StringVar(&o.scenario, "scenario", "", "`file` of buckets, accounts, rights and failures, open to edits")
	flags.StringVar(&o.bucket, "bucket", "artifacts", "`name` of an OBS bucket to create, for artifact_bucket")
	flags.StringVar(&o.provider, "provider", "",
		"`path` of the official provider's binary, to validate and plan templates")
	flags.StringVar(&config.ProviderVersions, "provider-versions", engine.DefaultProviderVersions,
		"`range` of the official provider's releases that templates can ask for")
	flags.DurationVar(&config.DeployDuration, "deploy-duration", 0, "least time that a deployment takes")
	flags.DurationVar(&config.DeleteDuration, "delete-duration", 0, "least time that a deletion takes")
	flags.DurationVar(&config.PlanDuration, "plan-duration", 0, "least time that an execution plan takes")
	flags.DurationVar(&config.Latency, "latency", 0, "delay of every request")
	other := flags.Bool("other-readings", false, "play the less likely reading of all that RFS leaves undocumented")
	var readings []string
	flags.Func("readings", "`list` of single readings to play, as rfsprobe prints it", func(list string) error {
		readings = append(readings, list)
		return nil
	})
	_ = flags.Parse(args) // exits on an error
	if flags.NArg() > 0 {
		return options{}, fmt.Errorf("unexpected argument %q: see -help", flags.Arg(0))
	}

	// Single readings win over -other-readings, in whichever order the two are given.
	if *other {
		config.Readings = rfsmock.OtherReadings()
	}
	if err := config.Readings.Set(strings.Join(readings, ",")); err != nil {
		return options{}, fmt.Errorf("-readings: %w", err)
	}
	return o, nil
}
