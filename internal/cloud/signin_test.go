package cloud_test

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func listStacks(t *testing.T, session *cloud.Session) error {
	t.Helper()
	_, err := rfs.Collect(rfs.New(session, session.Region()).Stacks(t.Context()))
	return err
}

// wantAccount checks that RFS accepts the session, and in which account.
func wantAccount(t *testing.T, session *cloud.Session, domainID string) {
	t.Helper()
	if err := listStacks(t, session); err != nil {
		t.Fatal(err)
	}
	if got, err := session.DomainID(t.Context()); got != domainID {
		t.Errorf("account %q (%v), want %q", got, err, domainID)
	}
	got, _ := session.ProjectID(t.Context(), session.Region())
	if got != rfsmock.ProjectID(domainID, session.Region()) {
		t.Errorf("project %q is not that of account %q", got, domainID)
	}
}

func TestEachWayOfSigningInReachesTheRightAccount(t *testing.T) {
	t.Parallel()
	mock := newMock(t, rfsmock.Config{})
	for _, place := range []string{"block", "hw", "os", "saved"} {
		mock.AddCredential(rfsmock.Credential{DomainID: place, AccessKey: place + "-ak", SecretKey: place + "-sk"})
	}
	mock.AddCredential(rfsmock.Credential{
		DomainID: "temporary", AccessKey: "t-ak", SecretKey: "t-sk", SecurityToken: "t-st",
	})
	mock.AddCredential(rfsmock.Credential{DomainID: "token", Token: "iam-token"})
	mock.AddAgency(rfsmock.Agency{Name: "hub", DomainID: "hub"})
	mock.AddAgency(rfsmock.Agency{Name: "spoke", DomainID: "spoke", TrustedDomainID: "hub"})
	mock.AddAgency(rfsmock.Agency{Name: "saved", DomainID: "spoke", TrustedDomainID: "saved"})
	mock.AddIDToken(rfsmock.IDToken{IdentityProvider: "ci", Token: "jwt"})

	home := t.TempDir()
	tokenFile := writeFile(t, filepath.Join(home, "token"), "\ufeffjwt\r\n")
	config := writeFile(t, filepath.Join(home, ".hcloud", "config.json"), "\ufeff"+strings.ReplaceAll(`{
		"authEncrypt": "false", "current": "默认",
		"profiles": [
			{"name": "默认", "mode": "AKSK", "accessKeyId": "saved-ak", "secretAccessKey": "saved-sk", "readTimeout": 10,
			 "region": "cn-north-4", "domainId": "saved", "projectId": "`+rfsmock.ProjectID("saved", "cn-north-4")+`"},
			{"name": "agency", "accessKeyId": "saved-ak", "secretAccessKey": "saved-sk",
			 "agencyName": "saved", "agencyDomainName": "account-spoke",
			 "region": "cn-north-4", "domainId": "saved", "projectId": "`+rfsmock.ProjectID("saved", "cn-north-4")+`"},
			{"name": "sso", "mode": "SSO", "region": "cn-east-3",
			 "ssoAuth": {"stsToken": {"accessKeyId": "t-ak", "secretAccessKey": "t-sk", "securityToken": "t-st"}}}
		]}`, "\n", "\r\n"))
	region := rfsmock.Region
	everywhere := env{
		"HW_ACCESS_KEY": "hw-ak",
		"HW_SECRET_KEY": "hw-sk",
		"OS_ACCESS_KEY": "os-ak",
		"OS_SECRET_KEY": "os-sk",
		"HW_PROFILE":    "agency",
		"HOME":          home,
	}
	byName, byID := cloud.Agency{Name: "hub", DomainName: "account-hub"}, cloud.Agency{Name: "hub", DomainID: "hub"}

	for name, test := range map[string]struct {
		settings cloud.Settings
		env      env
		want     string
	}{
		"the block beats all": {
			cloud.Settings{AccessKey: "block-ak", SecretKey: "block-sk\n"}, everywhere, "block",
		},
		"the environment beats a profile": {cloud.Settings{}, everywhere, "hw"},
		"OS_ variables": {
			cloud.Settings{Region: region}, env{"OS_ACCESS_KEY": "os-ak", "OS_SECRET_KEY": "os-sk"}, "os",
		},
		"temporary keys": {
			cloud.Settings{Region: region},
			env{"HW_ACCESS_KEY": "t-ak", "HW_SECRET_KEY": "t-sk", "HW_SECURITY_TOKEN": "t-st"}, "temporary",
		},
		"tokens of other keys": {
			withKeys(cloud.Settings{}), env{"HW_SECURITY_TOKEN": "t-st", "HW_AUTH_TOKEN": "iam-token"},
			rfsmock.DomainID,
		},
		"an IAM token":                {cloud.Settings{Region: region}, env{"HW_AUTH_TOKEN": "iam-token"}, "token"},
		"the current profile":         {cloud.Settings{SharedConfigFile: config}, nil, "saved"},
		"a profile in another region": {cloud.Settings{SharedConfigFile: config, Region: "cn-east-3"}, nil, "saved"},
		"a profile's agency":          {cloud.Settings{Profile: "agency"}, env{"HOME": home}, "spoke"},
		"an SSO profile": {
			cloud.Settings{},
			env{"HW_PROFILE": "sso", "HW_SHARED_CONFIG_FILE": "~/.hcloud/config.json", "USERPROFILE": home},
			"temporary",
		},
		"an agency through IAM": {
			withKeys(cloud.Settings{AssumeRole: []cloud.Agency{byName}, DomainID: rfsmock.DomainID}), nil, "hub",
		},
		"an agency through STS": {withKeys(cloud.Settings{AssumeRole: []cloud.Agency{byID}}), nil, "hub"},
		"an agency by variables": {withKeys(cloud.Settings{}), env{
			"HW_ASSUME_ROLE_AGENCY_NAME": "hub", "HW_ASSUME_ROLE_DOMAIN_ID": "hub", "HW_ASSUME_ROLE_DURATION": "7200",
		}, "hub"},
		"IAM, then STS": {
			withKeys(cloud.Settings{AssumeRole: []cloud.Agency{byName, {Name: "spoke", DomainID: "spoke"}}}), nil,
			"spoke",
		},
		"STS, then IAM": {
			withKeys(cloud.Settings{AssumeRole: []cloud.Agency{byID, {Name: "spoke", DomainName: "account-spoke"}}}),
			nil, "spoke",
		},
		"OIDC beats the environment": {
			cloud.Settings{AssumeRoleWithOIDC: &cloud.OIDC{IdentityProvider: "ci", IDToken: "jwt"}}, everywhere,
			rfsmock.DomainID,
		},
		"OIDC, then two agencies": {cloud.Settings{
			Region:             region,
			AssumeRoleWithOIDC: &cloud.OIDC{IdentityProvider: "ci", IDTokenFile: tokenFile, Agency: byID},
			AssumeRole:         []cloud.Agency{{Name: "spoke", DomainID: "spoke"}},
		}, nil, "spoke"},
		"OIDC by variables": {cloud.Settings{Region: region}, env{
			"HW_ASSUME_ROLE_IDP_ID": "ci", "HW_ASSUME_ROLE_ID_TOKEN_FILE": tokenFile,
			"HW_ASSUME_ROLE_AGENCY_NAME": "hub", "HW_ASSUME_ROLE_DOMAIN_ID": "hub",
		}, "hub"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAccount(t, newSession(t, mock, test.settings, test.env), test.want)
		})
	}
}

func TestAConfiguredProjectBelongsToOneRegion(t *testing.T) {
	t.Parallel()
	mock := newMock(t, rfsmock.Config{})
	wantProject := func(session *cloud.Session, region, want string) {
		t.Helper()
		if got, err := session.ProjectID(t.Context(), region); got != want {
			t.Errorf("project of %s is %q (%v), want %q", region, got, err, want)
		}
	}
	session := newSession(t, mock, withKeys(cloud.Settings{ProjectID: "abc"}), nil)
	wantProject(session, rfsmock.Region, "abc")
	var readers sync.WaitGroup
	for range 10 {
		readers.Go(func() { wantProject(session, "cn-east-3", rfsmock.ProjectID(rfsmock.DomainID, "cn-east-3")) })
	}
	readers.Wait()
	if got := len(mock.Requests()); got != 1 {
		t.Errorf("%d requests, want one for the other region", got)
	}

	elsewhere := env{"HW_REGION_NAME": "cn-east-3", "HW_PROJECT_ID": "abc"}
	session = newSession(t, mock, withKeys(cloud.Settings{}), elsewhere)
	wantProject(session, rfsmock.Region, rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region))

	session = newSession(t, mock, withKeys(cloud.Settings{}), env{"HW_PROJECT_NAME": "cn-north-4_dev"})
	_, err := session.ProjectID(t.Context(), rfsmock.Region)
	wantError(t, err, `no project named "cn-north-4_dev"`)
}

func TestTheProjectOfTheAccountThatSignsInIsNotAppliedToAnAssumedOne(t *testing.T) {
	t.Parallel()
	mock := newMock(t, rfsmock.Config{})
	mock.AddAgency(rfsmock.Agency{Name: "hub", DomainID: "hub"})
	const own = "abc"
	hub, hubProject := []cloud.Agency{{Name: "hub", DomainID: "hub"}}, rfsmock.ProjectID("hub", rfsmock.Region)
	profiles := writeFile(t, filepath.Join(t.TempDir(), "config.json"), fmt.Sprintf(
		`{"current": "own", "profiles": [
			{"name": "own", "accessKeyId": %q, "secretAccessKey": %q, "region": %q, "projectId": %q}
		]}`, rfsmock.AccessKey, rfsmock.SecretKey, rfsmock.Region, own))
	ownByVariable := env{"HW_PROJECT_ID": own}
	hubByVariables := env{"OS_PROJECT_ID": own, "HW_ASSUME_ROLE_AGENCY_NAME": "hub", "HW_ASSUME_ROLE_DOMAIN_ID": "hub"}

	for name, test := range map[string]struct {
		settings cloud.Settings
		env      env
		want     string
	}{
		"a variable alone":         {withKeys(cloud.Settings{}), ownByVariable, own},
		"a variable and an agency": {withKeys(cloud.Settings{AssumeRole: hub}), ownByVariable, hubProject},
		"variables for both":       {withKeys(cloud.Settings{}), hubByVariables, hubProject},
		"a profile alone":          {cloud.Settings{SharedConfigFile: profiles}, nil, own},
		"a profile and an agency":  {cloud.Settings{SharedConfigFile: profiles, AssumeRole: hub}, nil, hubProject},
		"the block's own project":  {withKeys(cloud.Settings{AssumeRole: hub, ProjectID: "def"}), ownByVariable, "def"},
	} {
		got, err := newSession(t, mock, test.settings, test.env).ProjectID(t.Context(), rfsmock.Region)
		if got != test.want {
			t.Errorf("%s: project %q (%v), want %q", name, got, err, test.want)
		}
	}
}

func TestTemporaryKeysAreRenewedDuringALongRun(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		mock := newMock(t, rfsmock.Config{Latency: 30 * time.Millisecond})
		mock.AddAgency(rfsmock.Agency{Name: "hub", DomainID: "hub"})
		mock.Inject(rfsmock.Fault{Operation: "AssumeAgency", Nth: 3, Count: 10, Kind: rfsmock.Unavailable})
		agency := cloud.Agency{Name: "hub", DomainID: "hub", Duration: 15 * time.Minute}
		session := newSession(t, mock, withKeys(cloud.Settings{AssumeRole: []cloud.Agency{agency}}), nil)

		var workers sync.WaitGroup
		for range 10 {
			workers.Go(func() {
				for range 120 {
					if err := listStacks(t, session); err != nil {
						t.Error(err)
						return
					}
					time.Sleep(time.Minute)
				}
			})
		}
		workers.Wait()
		if got := len(mock.Requests("AssumeAgency")) - 10; got < 8 || got > 17 {
			t.Errorf("keys were issued %d times in two hours, want about once in eight minutes", got)
		}
	})
}

func TestKeysOutliveTheirIDTokenAndTakeUpANewOne(t *testing.T) {
	t.Parallel()
	file := writeFile(t, filepath.Join(t.TempDir(), "token"), "first")
	synctest.Test(t, func(t *testing.T) {
		mock := newMock(t, rfsmock.Config{})
		mock.AddIDToken(rfsmock.IDToken{
			IdentityProvider: "ci", Token: "first", Expires: time.Now().Add(5 * time.Minute),
		})
		mock.AddIDToken(rfsmock.IDToken{
			IdentityProvider: "ci", Token: "second", Expires: time.Now().Add(12 * time.Hour),
		})
		session := newSession(t, mock, cloud.Settings{
			Region: rfsmock.Region, AssumeRoleWithOIDC: &cloud.OIDC{IdentityProvider: "ci", IDTokenFile: file},
		}, nil)
		for hour := range 20 {
			if hour == 8 {
				writeFile(t, file, "second")
			}
			if err := listStacks(t, session); err != nil {
				t.Fatalf("after %d hours: %v", hour, err)
			}
			time.Sleep(time.Hour)
		}
		time.Sleep(12 * time.Hour)
		wantError(t, listStacks(t, session), `identity provider "ci"`, "has not expired")
	})
}

func TestInstanceMetadataIsReadOnRequest(t *testing.T) {
	t.Parallel()
	for _, tokens := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			mock := newMock(t, rfsmock.Config{})
			instance := serve(func(w http.ResponseWriter, req *http.Request) {
				hasToken := req.Header.Get("X-Metadata-Token") == "ticket"
				switch route := req.Method + " " + req.URL.Path; {
				case route == "PUT /meta-data/latest/api/token" && tokens:
					_, _ = fmt.Fprint(w, "ticket")
				case route == "GET /openstack/latest/securitykey" && hasToken == tokens:
					keys := mock.AddCredential(rfsmock.Credential{
						DomainID: "instance", SecurityToken: "st", Expires: time.Now().Add(time.Hour),
					})
					_, _ = fmt.Fprintf(w,
						`{"credential": {"access": %q, "secret": %q, "securitytoken": "st", "expires_at": %q}}`,
						keys.AccessKey, keys.SecretKey, keys.Expires.Format(time.RFC3339))
				default:
					w.WriteHeader(http.StatusNotFound)
				}
			})
			network := transportFunc(func(req *http.Request) (*http.Response, error) {
				if strings.HasSuffix(req.URL.Host, ".myhuaweicloud.com") {
					return mock.RoundTrip(req)
				}
				return instance(req)
			})
			session := newSession(t, network, cloud.Settings{Region: rfsmock.Region, UseInstanceMetadata: true}, nil)
			wantAccount(t, session, "instance")
			time.Sleep(2 * time.Hour)
			wantAccount(t, session, "instance")
		})
	}
}

func TestRefusalsSayWhatToChange(t *testing.T) {
	t.Parallel()
	t.Run("wrong keys are tried once", func(t *testing.T) {
		t.Parallel()
		mock := newMock(t, rfsmock.Config{})
		session := newSession(t, mock, cloud.Settings{Region: rfsmock.Region},
			env{"HW_ACCESS_KEY": rfsmock.AccessKey, "HW_SECRET_KEY": "wrong"})
		for range 3 {
			wantError(t, listStacks(t, session), "Check HW_ACCESS_KEY and HW_SECRET_KEY", "APIGW.0301", "request id")
		}
		if got := len(mock.Requests()); got != 1 {
			t.Errorf("%d requests with wrong keys, want 1", got)
		}
	})
	t.Run("another account's project", func(t *testing.T) {
		t.Parallel()
		session := newSession(t, newMock(t, rfsmock.Config{}), withKeys(cloud.Settings{ProjectID: "abc123"}), nil)
		wantError(t, listStacks(t, session), "Check that project_id (abc123)")
	})
	t.Run("a region without a host", func(t *testing.T) {
		t.Parallel()
		nowhere := transportFunc(func(req *http.Request) (*http.Response, error) {
			return nil, &net.OpError{
				Op: "dial", Err: &net.DNSError{Err: "no such host", Name: req.URL.Host, IsNotFound: true},
			}
		})
		session := newSession(t, nowhere, cloud.Settings{Region: "cn-nroth-4", Token: "t"}, nil)
		wantError(t, listStacks(t, session), `Check region ("cn-nroth-4")`)
	})
	t.Run("an agency that does not trust the caller", func(t *testing.T) {
		t.Parallel()
		mock := newMock(t, rfsmock.Config{})
		mock.AddAgency(rfsmock.Agency{Name: "spoke", DomainID: "spoke", TrustedDomainID: "hub"})
		spoke := []cloud.Agency{{Name: "spoke", DomainID: "spoke"}}
		session := newSession(t, mock, withKeys(cloud.Settings{AssumeRole: spoke}), nil)
		wantError(t, listStacks(t, session), `assuming agency "spoke"`, "Grant it in IAM")
	})
}

func TestAnOutageOfIAMIsWaitedOutOnceForAll(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		mock := newMock(t, rfsmock.Config{})
		mock.Inject(rfsmock.Fault{Kind: rfsmock.Unavailable, Count: rfsmock.Always})
		session := newSession(t, mock, withKeys(cloud.Settings{}), nil)
		start := time.Now()
		var workers sync.WaitGroup
		for range 10 {
			workers.Go(func() { wantError(t, listStacks(t, session), "HTTP 503") })
		}
		workers.Wait()
		if took := time.Since(start); took > 10*time.Second {
			t.Errorf("ten callers took %s to give up", took)
		}
		mock.ClearFaults()
		wantAccount(t, session, rfsmock.DomainID)
	})
}
