package provider_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestProviderSignsInAsHuaweiUsersDo(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	token := m.AddCredential(rfsmock.Credential{DomainID: "by-token", Token: "planted-iam-token"})
	temporary := m.AddCredential(rfsmock.Credential{
		DomainID: "by-temporary-keys", SecurityToken: "planted-security-token",
	})
	saved := m.AddCredential(rfsmock.Credential{DomainID: "by-profile"})
	m.AddAgency(rfsmock.Agency{Name: "platform", DomainID: "hub"})
	m.AddAgency(rfsmock.Agency{Name: "deploy", DomainID: "by-agencies", TrustedDomainID: "hub"})
	m.AddAgency(rfsmock.Agency{Name: "pipeline", DomainID: "by-oidc"})
	m.AddIDToken(rfsmock.IDToken{IdentityProvider: "ci", Token: "planted-id-token"})

	w := m.Workspace(factory)
	w.Write("id-token", "planted-id-token\n")
	const profiles = `{"profiles": [{"name": "work", "region": "cn-east-3", "accessKeyId": %q, "secretAccessKey": %q}]}`
	w.Write("config.json", fmt.Sprintf(profiles, saved.AccessKey, saved.SecretKey))
	configFile := fmt.Sprintf("shared_config_file = %q", filepath.Join(w.Dir, "config.json"))
	nobody := m.As(rfsmock.Credential{})
	providers := map[string]string{
		"by-token":          m.As(token).ProviderBlock(),
		"by-temporary-keys": m.As(temporary).ProviderBlock(),
		"by-profile":        nobody.With("region", "").ProviderBlock(`profile = "work"`, configFile),
		"by-agencies": m.ProviderBlock(`
			assume_role {
			  agency_name = "platform"
			  domain_name = "account-hub"
			}
			assume_role {
			  agency_name = "deploy"
			  domain_id   = "by-agencies"
			  duration    = 900
			}`),
		"by-oidc": nobody.ProviderBlock(fmt.Sprintf(`
			assume_role_with_oidc {
			  idp_id        = "ci"
			  id_token_file = %q
			  agency_name   = "pipeline"
			  domain_id     = "by-oidc"
			}`, filepath.Join(w.Dir, "id-token"))),
	}
	for account, block := range providers {
		region := rfsmock.Region
		if account == "by-profile" {
			region = "cn-east-3"
		}
		m.ClearRequests()
		w.Write("provider.tf", acctest.RequiredProviders+block)
		w.Config(`data "rfs_stacks" "all" {}`)
		result := w.Run("plan").Succeeds()

		listings := m.Requests("ListStacks")
		if len(listings) != 1 || !strings.Contains(listings[0].URL.Path, rfsmock.ProjectID(account, region)) {
			t.Errorf("%s: the listings were %v", account, listings)
		}
		if !strings.Contains(result.Log, `"operation":"ListStacks"`) {
			t.Errorf("%s: the request is not in the log", account)
		}
		for _, secret := range []string{"planted", rfsmock.SecretKey, temporary.SecretKey, saved.SecretKey} {
			if strings.Contains(result.Log+result.Output, secret) {
				t.Errorf("%s: the log or the output holds %q", account, secret)
			}
		}
	}
}

func TestProviderFindsTheProjectOfEachRegion(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	home := rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
	away := rfsmock.ProjectID(rfsmock.DomainID, "ap-southeast-3")
	w := m.Workspace(factory)
	// The project is unknown until apply, as a setting that comes from another resource is.
	w.Use(m.Service, "project_id = terraform_data.project.output")
	w.Config(fmt.Sprintf(`
		resource "terraform_data" "project" { input = %q }
		resource "rfs_stack" "home" { name = "network" }
		resource "rfs_stack" "away" {
		  name   = "network"
		  region = "ap-southeast-3"
		}
		output "projects" { value = "${rfs_stack.home.project_id} ${rfs_stack.away.project_id}" }`, home))
	w.Apply().Says(home + " " + away)
	lookups := m.Requests("KeystoneListProjects")
	if len(lookups) != 1 || lookups[0].URL.Query().Get("name") != "ap-southeast-3" {
		t.Errorf("the lookups were %v, want one for the other region", lookups)
	}
}

func TestProviderSaysWhatToChange(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		arrange func(*acctest.Mock) acctest.Service
		want    []string
	}{
		"no credentials": {
			func(m *acctest.Mock) acctest.Service { return m.As(rfsmock.Credential{}) },
			[]string{"No credentials were found", "HW_ACCESS_KEY", "KooCLI profile", "use_instance_metadata = true"},
		},
		"wrong keys": {
			func(m *acctest.Mock) acctest.Service { return m.With("secret_key", `"wrong"`) },
			[]string{"Check access_key and secret_key", "HTTP 401"},
		},
		"a wrong region": {
			func(m *acctest.Mock) acctest.Service { return m.With("region", `"cn-north-44"`) },
			[]string{`no project named "cn-north-44"`, "correct region"},
		},
		"a skewed clock": {
			func(m *acctest.Mock) acctest.Service {
				m.Configure(func(config *rfsmock.Config) {
					config.Now = func() time.Time { return time.Now().Add(time.Hour) }
				})
				return m.Service
			},
			[]string{"clock is 1h0m0s away", "Set the clock"},
		},
		"missing rights": {
			func(m *acctest.Mock) acctest.Service {
				return m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly}))
			},
			[]string{"lack the right to call CreateStack", "Grant it in IAM", "RF.10012507", "request id"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := test.arrange(acctest.StartMock(t)).Workspace(factory)
			w.Config(`resource "rfs_stack" "network" { name = "network" }`)
			w.TryApply().Fails(test.want...)
		})
	}
}
