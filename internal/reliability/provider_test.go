package reliability_test

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

func newProvider(options ...cloud.Option) tfprotov6.ProviderServer {
	return provider.NewServer("test", options...)
}

var schemas = sync.OnceValue(func() *minitf.Schemas { return mustBe(minitf.ReadSchemas(context.Background(), newProvider())) })

func mustBe[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
