package rfs_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// inMemory is a service that a test scripts, for what the mock is too well behaved to do.
type inMemory http.HandlerFunc

func (handler inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	handler(recorder, req)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func always(status int, body string) inMemory {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func clientOf(t *testing.T, service http.RoundTripper, options ...cloud.Option) *rfs.Client {
	t.Helper()
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey,
		ProjectID: rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region),
	}, append(options, cloud.WithTransport(service), cloud.WithEnvironment(nil))...)
	if err != nil {
		t.Fatal(err)
	}
	return rfs.New(session, rfsmock.Region)
}

func mockAndClient(t *testing.T, config rfsmock.Config) (*rfsmock.Server, *rfs.Client) {
	t.Helper()
	mock := rfsmock.New(config)
	t.Cleanup(mock.Close)
	return mock, clientOf(t, mock)
}

func TestValidateName(t *testing.T) {
	t.Parallel()
	for name, valid := range map[string]bool{
		"a": true, "网络-1_a": true, strings.Repeat("网", 128): true,
		"": false, "1a": false, "a/b": false, "a b": false, "a\n": false, "é": false, strings.Repeat("a", 129): false,
	} {
		if err := rfs.ValidateName(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}
