package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

func startPeer(t *testing.T) *official.Provider {
	t.Helper()
	path := os.Getenv("PEER")
	if path == "" {
		t.Skip("PEER does not name the official provider's binary")
	}
	return startProvider(t, path)
}

func TestTheOfficialProviderValidatesAndPlans(t *testing.T) {
	t.Parallel()
	s := newStack(t, shop)
	s.Provider = startPeer(t)
	s.edit(`access_key = "the user's"`, `auth_url = "http://127.0.0.1:1/v3"`)
	s.edit(`db { version = "5.7" }`, `name = "orders"
  flavor            = "rds.mysql.n1.large.2"
  availability_zone = ["cn-north-4a"]
  subnet_id         = "subnet"
  security_group_id = "group"
  db {
    type    = "MySQL"
    version = "5.7"
  }
  volume {
    type = "CLOUDSSD"
    size = 40
  }`)
	s.edit("orders.mode", "orders.status")
	expectProvidersOwnRules(s)
	s.destroy()
}

// refusedTemplates are the real templates that do not deploy, with a phrase of the error.
var refusedTemplates = map[string]string{
	"elb-across-vpcs-bom-crlf": "main.tf.json line 1",
	"basic-multifile":          `"metadata"`,
	"cluster-multifile":        "filebase64",
	"landing-zone-accounts":    `input variable with the name "var"`,
}

// readTemplate reads a file or a folder, and gives it the provider addresses of RFS.
func readTemplate(t *testing.T, path string) map[string][]byte {
	t.Helper()
	addresses := strings.NewReplacer(
		`"huaweicloud/huaweicloud"`, `"`+officialSource+`"`,
		`"hashicorp/kubernetes"`, `"huawei.com/provider/kubernetes"`,
	)
	files := map[string][]byte{}
	err := filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, inFolder := strings.CutPrefix(file, path+"/")
		if !inFolder {
			_, extension, _ := strings.Cut(entry.Name(), ".")
			name = "main." + extension
		}
		text, err := os.ReadFile(file)
		files[name] = []byte(addresses.Replace(string(text)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestRealTemplatesDeployWithTheOfficialProvider(t *testing.T) {
	t.Parallel()
	corpus := os.Getenv("RFS_TEMPLATE_CORPUS")
	if corpus == "" {
		t.Skip("RFS_TEMPLATE_CORPUS does not name a folder of templates")
	}
	provider := startPeer(t)
	entries, err := os.ReadDir(corpus)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name, extension, _ := strings.Cut(entry.Name(), ".")
		if extension == "md" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, "")
			s.Provider, s.Files = provider, readTemplate(t, filepath.Join(corpus, entry.Name()))
			values, err := os.ReadFile(filepath.Join("../../provider/testdata/corpus", name+".tfvars"))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				t.Fatal(err)
			}
			s.VarFiles = []string{string(values)}
			if want, refused := refusedTemplates[name]; refused {
				if got := fmt.Sprint(s.try(s.engine.Apply).Failure); !strings.Contains(got, want) {
					t.Errorf("got %s, want %q", got, want)
				}
				return
			}
			s.apply()
			expect(t, s.expectPlan().ChangesOutputs, false)
			s.destroy()
		})
	}
}
