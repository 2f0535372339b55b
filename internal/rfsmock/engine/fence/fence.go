// Package fence keeps a program that honours the proxy variables, as the official provider does, from other hosts.
package fence

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// A Fence is a proxy that refuses everything. Only what is bound for another machine goes to a proxy.
type Fence struct {
	proxy *httptest.Server
	stray atomic.Pointer[string]
}

// New starts a fence on loopback.
func New() *Fence {
	f := &Fence{}
	f.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.stray.Store(&r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	return f
}

// URL is an endpoint that refuses everything too.
func (f *Fence) URL() string { return f.proxy.URL }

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
