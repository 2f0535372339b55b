package cloud_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

type env = map[string]string

// transportFunc answers requests in memory, so that no address in these tests is ever dialled.
type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func serve(handler http.HandlerFunc) transportFunc {
	return func(req *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler(recorder, req)
		return recorder.Result(), nil
	}
}

func newMock(t *testing.T, config rfsmock.Config) *rfsmock.Server {
	t.Helper()
	mock := rfsmock.New(config)
	t.Cleanup(mock.Close)
	return mock
}

// withKeys adds the region and the keys of the mock's first account.
func withKeys(settings cloud.Settings) cloud.Settings {
	settings.Region, settings.AccessKey, settings.SecretKey = rfsmock.Region, rfsmock.AccessKey, rfsmock.SecretKey
	return settings
}

func newSession(t *testing.T, transport http.RoundTripper, settings cloud.Settings, variables env) *cloud.Session {
	t.Helper()
	session, err := cloud.NewSession(settings, cloud.WithTransport(transport), cloud.WithEnvironment(variables))
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error lacks %q:\n%v", phrase, err)
		}
	}
}

func TestBadSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	endpoint := func(name, address string) cloud.Settings {
		return withKeys(cloud.Settings{Endpoints: map[string]string{name: address}})
	}
	agency := func(agency cloud.Agency) cloud.Settings {
		return withKeys(cloud.Settings{AssumeRole: []cloud.Agency{agency}})
	}
	for name, test := range map[string]struct {
		settings cloud.Settings
		env      env
		want     []string
	}{
		"nothing": {want: []string{
			"no credentials", "provider block", "HW_ACCESS_KEY", "KooCLI", "use_instance_metadata", "HW_REGION_NAME",
		}},
		"half a pair in each": {
			cloud.Settings{AccessKey: "a"}, env{"HW_SECRET_KEY": "s"}, []string{"both access_key and secret_key"},
		},
		"halves of two prefixes": {
			cloud.Settings{}, env{"HW_ACCESS_KEY": "a", "OS_SECRET_KEY": "s"},
			[]string{"both HW_ACCESS_KEY and HW_SECRET_KEY"},
		},
		"a lone security token": {
			cloud.Settings{SecurityToken: "t"}, env{"HW_ACCESS_KEY": "a", "HW_SECRET_KEY": "s"}, []string{"one place"},
		},
		"a region's title": {cloud.Settings{Region: "CN North-Beijing4", Token: "t"}, nil, []string{"not a region"}},
		"a project's name": {
			withKeys(cloud.Settings{ProjectID: "cn-north-4/shop"}), nil, []string{"not the id of a project"},
		},
		"cloud as a URL": {
			withKeys(cloud.Settings{Cloud: "https://myhuaweicloud.eu"}), nil, []string{"not a domain name"},
		},
		"http": {endpoint("rfs", "http://rfs.example"), nil, []string{"rfs endpoint", "loopback"}},
		"http by variable": {
			withKeys(cloud.Settings{}), env{"HW_OBS_ENDPOINT": "http://localhost.example"},
			[]string{"obs endpoint", "loopback"},
		},
		"an endpoint's path":     {endpoint("rfs", "https://rfs.example/v1"), nil, []string{"scheme and a host only"}},
		"an unknown service":     {endpoint("ecs", "https://ecs.example"), nil, []string{`"ecs" is not one of`}},
		"agency without account": {agency(cloud.Agency{Name: "a"}), nil, []string{"domain_id or domain_name"}},
		"agency without name":    {agency(cloud.Agency{DomainID: "d"}), nil, []string{"agency_name"}},
		"duration in words": {
			agency(cloud.Agency{Name: "a", DomainID: "d"}), env{"HW_ASSUME_ROLE_DURATION": "1h"},
			[]string{"number of seconds"},
		},
		"duration too short": {
			agency(cloud.Agency{Name: "a", DomainID: "d"}), env{"HW_ASSUME_ROLE_DURATION": "60"},
			[]string{"900 to 86400"},
		},
		"OIDC without token": {
			cloud.Settings{}, env{"HW_ASSUME_ROLE_IDP_ID": "ci"}, []string{"exactly one of id_token"},
		},
		"OIDC without provider": {
			cloud.Settings{AssumeRoleWithOIDC: &cloud.OIDC{IDToken: "t"}}, nil, []string{"idp_id"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			silent := serve(func(_ http.ResponseWriter, req *http.Request) {
				t.Errorf("a request went to %s", req.URL.Host)
			})
			_, err := cloud.NewSession(test.settings, cloud.WithEnvironment(test.env), cloud.WithTransport(silent))
			wantError(t, err, test.want...)
		})
	}
}

func TestEndpointsFollowTheRegionAndTheCloud(t *testing.T) {
	t.Parallel()
	for want, test := range map[string]struct {
		settings cloud.Settings
		env      env
	}{
		"iam.cn-north-4.myhuaweicloud.com": {cloud.Settings{Region: "cn-north-4"}, nil},
		"iam.eu-west-101.myhuaweicloud.eu": {cloud.Settings{}, env{"OS_REGION_NAME": "eu-west-101"}},
		"iam.eu-west-0.partner.example":    {cloud.Settings{Region: "eu-west-0"}, env{"HW_CLOUD": "partner.example"}},
		"identity.example": {
			cloud.Settings{Region: "cn-north-4"}, env{"HW_AUTH_URL": "https://identity.example/v3/"},
		},
		"explicit.example:8443": {
			cloud.Settings{Region: "cn-north-4", Endpoints: env{"iam": "explicit.example:8443"}},
			env{"HW_IAM_ENDPOINT": "https://other.example"},
		},
		"iam.cn-east-3.myhuaweicloud.com": {
			cloud.Settings{}, env{"HW_REGION_NAME": "cn-east-3\r", "OS_REGION_NAME": "cn-south-1"},
		},
		"iam.cn-south-1.explicit.example.eu": {
			cloud.Settings{Region: "cn-south-1", Cloud: "explicit.example.eu"}, env{"HW_CLOUD": "partner.example"},
		},
	} {
		mock := newMock(t, rfsmock.Config{})
		test.settings.AccessKey, test.settings.SecretKey = rfsmock.AccessKey, rfsmock.SecretKey
		session := newSession(t, mock, test.settings, test.env)
		if _, err := session.ProjectID(t.Context(), session.Region()); err != nil {
			t.Fatal(err)
		}
		if got := mock.Requests()[0].URL; got.Scheme != "https" || got.Host != want {
			t.Errorf("called %s, want https://%s", got, want)
		}
	}
}
