package engine

import (
	"errors"
	"fmt"
	"testing"
)

func TestInstancesAreCountedByBlock(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		address func(i int) Address
		count   int
		refused string
	}{
		"at the limit": {func(i int) Address { return Address{Key: fmt.Append(nil, i)} }, 1024, ""},
		"count":        {func(i int) Address { return Address{Key: fmt.Append(nil, i)} }, 1025, "a.b"},
		"for_each":     {func(i int) Address { return Address{Key: fmt.Appendf(nil, `"]\"[%d]"`, i)} }, 1025, "a.b"},
		"module": {
			func(i int) Address { return Address{Module: fmt.Sprintf("module.m[%d]", i)} }, 1025, "module.m",
		},
		"two modules": {func(i int) Address {
			return Address{Module: fmt.Sprintf("module.m[%d]", i%2), Key: fmt.Append(nil, i/2)}
		}, 2048, ""},
	} {
		addresses := make([]Address, test.count)
		for i := range addresses {
			addresses[i] = test.address(i)
			addresses[i].Type, addresses[i].Name = "a", "b"
		}
		refused := ""
		if failure, ok := errors.AsType[*Failure](checkInstances(addresses)); ok {
			refused = failure.Diagnostics[0].Address
		}
		if refused != test.refused {
			t.Errorf("%s: refused %q, want %q", name, refused, test.refused)
		}
	}
}
