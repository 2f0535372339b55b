// Command terraform-provider-rfs is the Terraform provider for Huawei Cloud's Resource Formation Service.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "keep running, for a debugger, and print how Terraform can attach")
	flag.Parse()

	options := providerserver.ServeOpts{Address: provider.Address, Debug: *debug}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}
