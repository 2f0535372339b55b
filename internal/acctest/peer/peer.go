// Package peer keeps the official Huawei Cloud provider on a mock. Left to itself, that provider asks the instance
// metadata for keys, and public hosts for its account's type and for upgrades.
package peer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// Source is the official provider's address.
const Source = "registry.terraform.io/huaweicloud/huaweicloud"

// Identity holds the arguments of a provider block that leave either provider no key or id to look for.
var Identity = fmt.Sprintf("region = %q\naccess_key = %q\nsecret_key = %q\ndomain_id = %q\nproject_id = %q\n",
	rfsmock.Region, rfsmock.AccessKey, rfsmock.SecretKey, rfsmock.DomainID, rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region))

// Endpoints gives the other arguments of the official provider's block.
func Endpoints(mockURL string) string {
	return fmt.Sprintf(`endpoints = { rfs = %[1]q, iam = %[1]q, bss = %[1]q }
auth_url = "%[1]s/v3"
skip_check_website_type = true
skip_check_upgrade = true
`, mockURL)
}

// A Fence is a second guard: a proxy that refuses everything. Only what is bound for another machine goes to a proxy.
type Fence struct {
	proxy *httptest.Server
	stray atomic.Pointer[string]
}

// NewFence starts a fence on loopback.
func NewFence() *Fence {
	f := &Fence{}
	f.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.stray.Store(&r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	return f
}

// Environment holds the variables, as "NAME=value", that put a program behind the fence.
func (f *Fence) Environment() []string {
	return []string{"HTTP_PROXY=" + f.proxy.URL, "HTTPS_PROXY=" + f.proxy.URL}
}

// Close stops the fence, and reports whether anything ran into it.
func (f *Fence) Close() error {
	f.proxy.Close()
	if host := f.stray.Load(); host != nil {
		return fmt.Errorf("a request was bound for %s", *host)
	}
	return nil
}
