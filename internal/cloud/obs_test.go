package cloud_test

import (
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestAnUploadHappensOnceAndItsLinkOutlastsTheQueue(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]cloud.Settings{
		"keys": withKeys(cloud.Settings{}),
		"an agency": withKeys(cloud.Settings{
			AssumeRole: []cloud.Agency{{Name: "deploy", DomainName: rfsmock.DomainName}},
		}),
		"a token": {Region: rfsmock.Region, Token: "iam-token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				mock := newMock(t, rfsmock.Config{})
				mock.AddAgency(rfsmock.Agency{Name: "deploy"})
				mock.AddCredential(rfsmock.Credential{Token: "iam-token"})
				mock.CreateBucket("artifacts", rfsmock.Region)
				mock.Inject(rfsmock.Fault{Operation: "PutObject", Kind: rfsmock.ResetBefore})
				settings.Endpoints = mock.Endpoints()
				session := newSession(t, mock, settings, nil)

				const key = "模板/a b.zip"
				var stacks sync.WaitGroup
				for range 10 {
					stacks.Go(func() {
						link, err := session.Upload(t.Context(), rfsmock.Region, "artifacts", key, []byte("content"))
						if err != nil {
							t.Error(err)
							return
						}
						time.Sleep(6 * time.Hour)
						if data, err := session.Download(t.Context(), link, 7); string(data) != "content" {
							t.Errorf("the link gave %q, %v", data, err)
						}
					})
				}
				stacks.Wait()
				if got := len(mock.Requests("PutObject")); got != 2 {
					t.Errorf("%d uploads, want the one that was reset and one more", got)
				}
			})
		})
	}
}

func TestALinkHasItsBucketInTheHostName(t *testing.T) {
	t.Parallel()
	session := newSession(t, serve(func(http.ResponseWriter, *http.Request) {}), withKeys(cloud.Settings{}), nil)
	link, err := session.Upload(t.Context(), "eu-west-101", "artifacts", "a.zip", []byte("content"))
	if want := "https://artifacts.obs.eu-west-101.myhuaweicloud.eu/a.zip?"; !strings.HasPrefix(link, want) {
		t.Errorf("link %q (%v), want %s...", link, err, want)
	}
}

func TestAFailedUploadNamesItsCause(t *testing.T) {
	t.Parallel()
	mock := newMock(t, rfsmock.Config{})
	mock.CreateBucket("artifacts", rfsmock.Region)
	reader := mock.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})
	upload := func(secretKey, bucket string) error {
		settings := cloud.Settings{
			Region: rfsmock.Region, AccessKey: reader.AccessKey, SecretKey: secretKey, Endpoints: mock.Endpoints(),
		}
		session := newSession(t, mock, settings, nil)
		_, err := session.Upload(t.Context(), rfsmock.Region, bucket, "a.zip", []byte("content"))
		return err
	}
	wantError(t, upload(reader.SecretKey, "missing"), `bucket "missing"`, "NoSuchBucket")
	wantError(t, upload(reader.SecretKey, "artifacts"), "lack the right to call PutObject")
	wantError(t, upload("wrong", "artifacts"), "Check access_key and secret_key")
	wantError(t, upload(reader.SecretKey, "obs://artifacts"), "not a bucket's name")
}

func TestAFailedDownloadNeverShowsTheSignature(t *testing.T) {
	t.Parallel()
	const link = "https://bucket.example/main.tf?Signature=SECRET"
	for name, test := range map[string]struct {
		link   string
		server transportFunc
		want   string
	}{
		"reset": {
			link, func(*http.Request) (*http.Response, error) { return nil, errors.New("reset while getting " + link) },
			"reset",
		},
		"endless": {link, func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(rand.Reader)}, nil
		}, "limit of 1000 bytes"},
		"expired": {link, serve(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<Error><Code>AccessDenied</Code><Message>Request has expired</Message>"+
				"<SignatureProvided>SECRET</SignatureProvided></Error>", http.StatusForbidden)
		}), "Request has expired"},
		"a proxy's page": {link, serve(func(w http.ResponseWriter, req *http.Request) {
			http.Error(w, "blocked: "+req.URL.RawQuery, http.StatusForbidden)
		}), "Forbidden"},
		"redirect": {
			link,
			serve(func(w http.ResponseWriter, req *http.Request) { http.Redirect(w, req, link, http.StatusFound) }),
			"not followed",
		},
		"http":      {"http://bucket.example/main.tf?Signature=SECRET", nil, "use https"},
		"malformed": {"https://bucket.example/%zz?Signature=SECRET", nil, "not a valid URL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				session := newSession(t, test.server, withKeys(cloud.Settings{}), nil)
				_, err := session.Download(t.Context(), test.link, 1000)
				wantError(t, err, test.want)
				if strings.Contains(err.Error(), "SECRET") {
					t.Errorf("the signature shows: %v", err)
				}
			})
		})
	}
}
