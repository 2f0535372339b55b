package rfsmock

import "testing"

func TestOnlyLoopbackMayBeListenedOn(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:0": true, "[::1]:80": true, ":0": false, "0.0.0.0:0": false, "localhost:0": false,
	} {
		if got := isLoopback(address); got != want {
			t.Errorf("isLoopback(%q) = %v", address, got)
		}
	}
}
