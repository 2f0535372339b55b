package main

import (
	"context"
	"fmt"
	"os"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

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
