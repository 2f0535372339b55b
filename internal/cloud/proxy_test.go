package cloud

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// This only asks the transport which proxy it would choose, and sends nothing. It does so in a process of its own,
// because net/http reads the variables once.
func TestProxyVariablesApplyToAllButTheInstanceMetadata(t *testing.T) {
	t.Parallel()
	const proxy = "http://proxy.example:3128"
	if os.Getenv("HTTPS_PROXY") != proxy {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = []string{"HTTPS_PROXY=" + proxy, "HTTP_PROXY=" + proxy, "NO_PROXY=direct.example"}
		if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	transport, err := newTransport("", os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[url.URL]string{
		{Scheme: "https", Host: "rfs.example"}:    proxy,
		{Scheme: "https", Host: "direct.example"}: "<nil>",
		{Scheme: "http", Host: metadataHost}:      "<nil>",
	} {
		if got, err := transport.Proxy(&http.Request{URL: &address}); fmt.Sprint(got) != want {
			t.Errorf("%s goes through %v (%v), want %s", address.Host, got, err, want)
		}
	}
}
