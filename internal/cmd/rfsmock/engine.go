package main

import (
	"context"
	"fmt"
	"os"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// startEngine gives the configuration the official provider, if there is a path to one.
func startEngine(ctx context.Context, config *rfsmock.Config, providerPath string) (stop func(), err error) {
	if err := checkEngine(ctx, *config); err != nil || providerPath == "" {
		return func() {}, err
	}
	provider, err := official.Start(ctx, providerPath)
	if err != nil {
		return nil, fmt.Errorf("-provider: %w", err)
	}
	config.Provider = provider
	return func() {
		if err := provider.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "rfsmock:", err)
		}
	}, nil
}

// checkEngine fails if templates cannot run, and warns if they will not run as in RFS.
func checkEngine(ctx context.Context, config rfsmock.Config) error {
	if err := engine.CheckProviderVersions(config.ProviderVersions); err != nil {
		return fmt.Errorf("-provider-versions: %w", err)
	}
	cli, err := engine.ChooseCLI(ctx)
	if err != nil {
		return err
	}
	if caveat := cli.Caveat(); caveat != "" {
		fmt.Fprintln(os.Stderr, "rfsmock:", caveat)
	}
	return nil
}
