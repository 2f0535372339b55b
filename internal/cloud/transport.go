package cloud

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

// idleConnections lets a run with a raised -parallelism keep a connection for each of its workers.
const idleConnections = 128

// newTransport honours the proxy variables, and trusts the certificates in caCertFile beside the system's.
func newTransport(caCertFile string, env environment) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:               proxyFor,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     45 * time.Second,
	}
	if caCertFile == "" {
		return transport, nil
	}
	certificates, err := readText(caCertFile, env)
	if err != nil {
		return nil, fmt.Errorf("cacert_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("cacert_file: %s holds no PEM certificate", caCertFile)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	return transport, nil
}

// proxyFor keeps the instance's keys, which travel in clear, away from a proxy.
func proxyFor(req *http.Request) (*url.URL, error) {
	if req.URL.Host == metadataHost {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}
