package cloud_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestTLSIsVerifiedAgainstTheGivenAuthority(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(newMock(t, rfsmock.Config{}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	signIn := func(variables env) error {
		session, err := cloud.NewSession(withKeys(cloud.Settings{Endpoints: env{"iam": server.URL}}),
			cloud.WithEnvironment(variables))
		if err == nil {
			_, err = session.DomainID(t.Context())
		}
		return err
	}

	trusting := func(text string) env {
		return env{"OS_CACERT": writeFile(t, filepath.Join(t.TempDir(), "ca.pem"), text)}
	}
	wantError(t, signIn(env{"HW_INSECURE": "true"}), "set cacert_file")
	wantError(t, signIn(trusting("text")), "no PEM certificate")
	if err := signIn(trusting("\ufeff" + authority)); err != nil {
		t.Error(err)
	}
}

func TestWorkersKeepTheirConnections(t *testing.T) {
	t.Parallel()
	const workers, rounds = 20, 5
	var connections atomic.Int32
	var together sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		together.Done()
		together.Wait()
		_, _ = fmt.Fprint(w, "text")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	session := newSession(t, nil, withKeys(cloud.Settings{}), nil)
	for range rounds {
		together.Add(workers)
		var round sync.WaitGroup
		for range workers {
			round.Go(func() {
				if _, err := session.Download(t.Context(), server.URL, 10); err != nil {
					t.Error(err)
				}
			})
		}
		round.Wait()
	}
	if got := connections.Load(); got > 2*workers {
		t.Errorf("%d connections for %d workers", got, workers)
	}
}
