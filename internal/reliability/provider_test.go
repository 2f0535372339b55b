package reliability_test

import (
	"context"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

var schemas = sync.OnceValue(func() *minitf.Schemas {
	return mustBe(minitf.ReadSchemas(context.Background(), provider.NewServer("test")))
})

func mustBe[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
