// Command terraform-provider-rfs is the Terraform provider for Huawei Cloud's Resource Formation Service.
package main

import (
	"context"
	"flag"
	"log"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
)

// version is set by the release build.
var version = "dev"

const gcPercent = 300

func main() {
	attach := flag.Bool("debug", false, "keep running, for a debugger, and print how Terraform can attach")
	flag.Parse()

	provider.SilenceUnwantedLogs()
	// The process is short-lived and its live heap small, so a few more megabytes save most collections.
	debug.SetGCPercent(gcPercent)

	options := providerserver.ServeOpts{Address: provider.Address, Debug: *attach}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}
