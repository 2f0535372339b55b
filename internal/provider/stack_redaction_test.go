package provider_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func expectHidden(t *testing.T, result *acctest.Result, mark string) {
	t.Helper()
	result.Says("(sensitive value)").DoesNotSay(mark)
	if strings.Contains(result.Log, mark) {
		t.Errorf("the log holds %q", mark)
	}
}

func TestAFailureHidesASecretOfManyLinesAndInEveryEscape(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	const key, token = "-----BEGIN KEY-----\nMIIpl4ntedOne\nMIIpl4ntedTwo\n-----END KEY-----\n", `pl4nted <"&> /ü`
	inJSON, err := json.Marshal(token)
	mustSucceed(t, err)
	m := acctest.StartMock(t)
	m.SetRules("", failingToCreate("huaweicloud_rds_account",
		fmt.Sprintf("bad key:\n%s\nat line MIIpl4ntedTwo, body %s, query t=%s", key, inJSON, url.QueryEscape(token))))
	w := m.Workspace(factory)
	w.Env = []string{"TF_VAR_password=" + key, "TF_VAR_token=" + token}
	w.Config(login("admin", 1))

	expectHidden(t, w.TryApply().Fails("bad key"), "pl4nted")
}

func TestEveryValueIsHiddenWhileTheTemplateCannotBeRead(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	link := m.PutObject("files", "login.tf", []byte(loginTemplate))
	m.Inject(rfsmock.Fault{
		Operation: "GetObject", Kind: rfsmock.Refused, Status: 403, Code: "AccessDenied", Count: rfsmock.Always,
	})
	m.Inject(rfsmock.Fault{Operation: "CreateExecutionPlan", Callback: m.ClearFaults}) // RFS's own links work.
	m.SetRules("", failingOn(engine.OpCreate, "admin", "the password pl4nted is too weak"))
	w := m.Workspace(factory)
	const vars = `vars = { name = "admin", password = sensitive("pl4nted") }`
	w.Config(stackBlock("login", fmt.Sprintf("template_uri = %q", link), vars))

	expectHidden(t, w.TryApply().Fails("is too weak"), "pl4nted")
}
