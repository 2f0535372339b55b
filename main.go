// Command terraform-provider-rfs is the Terraform provider for Huawei Cloud's Resource Formation Service.
package main

import (
	"flag"
	"log"
	"runtime"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
)

// version is set by the release build.
var version = "dev"

const ballastBytes = 32 << 20

func main() {
	debug := flag.Bool("debug", false, "keep running, for a debugger, and print how Terraform can attach")
	flag.Parse()

	provider.SilenceUnwantedLogs()
	// The framework makes much garbage over a small live heap. Ballast, which is never touched and so never resident,
	// saves most collections, and unlike a higher GOGC does not multiply a large heap.
	ballast := make([]byte, ballastBytes)

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	serve := func() tfprotov6.ProviderServer { return provider.NewServer(version) }
	if err := tf6server.Serve(provider.Address, serve, options...); err != nil {
		log.Fatal(err)
	}
	runtime.KeepAlive(ballast)
}
