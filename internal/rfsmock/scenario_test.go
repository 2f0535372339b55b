package rfsmock_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
	"golang.org/x/text/encoding/unicode"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// editor is a caller who edits the scenario that its mock follows.
type editor struct {
	caller
	path string
	log  *strings.Builder
}

func withEditor(t *testing.T, story func(editor)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		e := editor{newCaller(t, rfsmock.Config{}), filepath.Join(t.TempDir(), "scenario.hcl"), new(strings.Builder)}
		e.write("")
		e.must(e.mock.FollowScenario(e.path, log.New(e.log, "", 0)))
		story(e)
	})
}

func (e editor) write(text string) { e.must(os.WriteFile(e.path, []byte(text), 0o600)) }

// edit also waits until the mock has noticed, with no request to prompt it.
func (e editor) edit(text string) {
	e.write(text)
	time.Sleep(time.Second)
	synctest.Wait()
}

func TestABadEditKeepsTheScenarioBeforeIt(t *testing.T) {
	withEditor(t, func(e editor) {
		e.write(`denied = ["CreateStack"]`)
		e.createEmpty().refused("403 RF.10012507")

		e.log.Reset()
		e.edit("denied = []\nrights = \"all\"")
		e.createEmpty().refused("403 RF.10012507")
		e.equal("complaints", strings.Count(e.log.String(), e.path+":2,"), 1)
		e.edit(strings.Repeat("#\n", 1<<20))
		e.must(os.Remove(e.path))
		e.createEmpty().refused("403 RF.10012507")
		e.equal("complaints about the file", strings.Count(e.log.String(), "cannot be read"), 2)

		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		fromWindows, err := utf16.NewEncoder().String("# 权限\r\ndenied = []\r\n")
		e.must(err)
		e.write(fromWindows)
		e.createEmpty().ok()
	})
}

func TestALinkMustBeToABucketInTheStacksRegion(t *testing.T) {
	withEditor(t, func(e editor) {
		e.edit(`bucket "templates" { region = "cn-east-3" }`)
		link := e.mock.PutObject("templates", "main.tf", []byte(vpcTemplate))
		create := func() answer {
			return e.create(model.CreateStackRequestBody{StackName: "network", TemplateUri: &link})
		}
		create().refused("400 RF.10011035")
		e.edit("")
		e.edit(`bucket "templates" { region = "cn-north-4" }`)
		create().ok()
	})
}

func TestAResourceHangsUntilItsBlockGoes(t *testing.T) {
	withEditor(t, func(e editor) {
		const hang = "hang \"huaweicloud_rds_instance\" { on = [\"create\"] }\n"
		e.edit(hang)
		e.createEmpty().ok()
		deployment := e.deploy("").text("deployment_id")
		e.edit(hang + "# an edit of something else")
		e.equal("status", e.metadata().text("status"), "DEPLOYMENT_IN_PROGRESS")
		started := e.events(deployment, "event_type==CREATION_IN_PROGRESS")
		e.equal("under way", started.rows("stack_events", "resource_name", "resource_key"), []string{"db orders"})
		e.edit("")
		e.equal("status", e.settled(), "DEPLOYMENT_COMPLETE")
	})
}

func TestDriftLastsUntilADeploymentRepairsIt(t *testing.T) {
	withEditor(t, func(e editor) {
		const drift = "drift \"huaweicloud_rds_instance\" { deleted = true }\n"
		recreates := func() bool {
			e.deploy("").ok()
			e.settled()
			runs := e.mock.Runs()
			return len(runs[len(runs)-1].Created) > 0
		}
		e.edit(drift)
		e.createEmpty().ok()
		e.deploy("").ok()
		e.equal("the first deployment", e.settled(), "DEPLOYMENT_COMPLETE")
		e.equal("a drift from before the first deployment", recreates(), true)
		e.edit("# an edit of something else\n" + drift)
		e.equal("once repaired", recreates(), false)
		e.edit("")
		e.edit(drift)
		e.equal("taken out and put back", recreates(), true)
	})
}

func TestAFailureStaysInItsAccountAndRegion(t *testing.T) {
	withEditor(t, func(e editor) {
		e.edit(fmt.Sprintf(`
			account "one" { id = %q }
			fail "*" {
			  on      = ["create"]
			  account = "one"
			  region  = "cn-east-3"
			}`, tenant(1)))
		fails := func(account, region string) bool {
			colleague := e.mock.Colleague().In(account, region)
			return colleague.Deploy("network", rfsmock.Content{Template: vpcTemplate}) != nil
		}
		e.equal("there", fails(tenant(1), "cn-east-3"), true)
		e.equal("in another region", fails(tenant(1), rfsmock.Region), false)
		e.equal("in another account", fails(rfsmock.DomainID, "cn-east-3"), false)
	})
}
