package provider_test

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
)

func factory() (tfprotov6.ProviderServer, error) {
	return provider.NewServer("test"), nil
}
