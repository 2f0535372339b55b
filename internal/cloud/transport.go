package cloud

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// idleConnections lets a run with a raised -parallelism keep a connection for each of its workers.
const idleConnections = 128

// newTransport honours the proxy variables, and trusts the certificates in caCertFile beside the system's.
func newTransport(caCertFile string) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     45 * time.Second,
	}
	if caCertFile == "" {
		return transport, nil
	}
	certificates, err := os.ReadFile(caCertFile)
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
