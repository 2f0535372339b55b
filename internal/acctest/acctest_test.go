package acctest_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	plugintest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// echoProvider has one resource, which records the provider's region.
type echoProvider struct {
	region   string
	onCreate func(context.Context) error
}

func echo(onCreate func(context.Context) error) acctest.Factory {
	return func() (tfprotov6.ProviderServer, error) {
		return providerserver.NewProtocol6WithError(&echoProvider{onCreate: onCreate})()
	}
}

func succeed(context.Context) error { return nil }

func (*echoProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "rfs"
}

func (*echoProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	text := providerschema.StringAttribute{Optional: true}
	resp.Schema.Attributes = map[string]providerschema.Attribute{
		"region": text, "access_key": text, "secret_key": text,
		"endpoints": providerschema.MapAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (p *echoProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("region"), &p.region)...)
}

func (*echoProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p *echoProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return echoResource{p} }}
}

type echoResource struct{ provider *echoProvider }

func (echoResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "rfs_echo"
}

func (echoResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"region": schema.StringAttribute{Computed: true}}
}

func (r echoResource) Create(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
	tflog.Trace(ctx, "creating in "+r.provider.region)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("region"), r.provider.region)...)
	if err := r.provider.onCreate(ctx); err != nil {
		resp.Diagnostics.AddError("Not created", err.Error())
	}
}

func (echoResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (echoResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (echoResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func TestWorkspaceGivesEachAliasItsOwnProvider(t *testing.T) {
	t.Parallel()
	mock := acctest.StartMock(t)
	w := mock.Workspace(echo(succeed))
	w.Config(mock.With("region", `"cn-east-3"`).ProviderBlock(`alias = "east"`) + `
resource "rfs_echo" "north" { count = 1 }
resource "rfs_echo" "east" { provider = rfs.east }
output "regions" { value = [rfs_echo.north[0].region, rfs_echo.east.region, 12345678901234567890] }`)

	plan := w.Plan()
	plan.Says("2 to add")
	if actions := plan.Change("rfs_echo.east").Actions; !actions.Create() {
		t.Errorf("planned %v", actions)
	}
	if log := w.Apply(plan.File).Log; !strings.Contains(log, "creating in cn-east-3") {
		t.Errorf("log: %s", log)
	}
	want := map[string]any{"regions": []any{rfsmock.Region, "cn-east-3", json.Number("12345678901234567890")}}
	if diff := cmp.Diff(want, w.Outputs()); diff != "" {
		t.Error(diff)
	}
	if got := w.State()["rfs_echo.north[0]"].Attributes["region"]; got != rfsmock.Region {
		t.Errorf("state has region %v", got)
	}
	w.ExpectNoChanges()
	w.Destroy()
	if len(w.State()) != 0 {
		t.Errorf("left in state: %v", w.State())
	}
}

func TestInterruptReachesTheProvider(t *testing.T) {
	t.Parallel()
	creating := make(chan struct{})
	w := acctest.StartMock(t).Workspace(echo(func(ctx context.Context) error {
		close(creating)
		<-ctx.Done()
		return ctx.Err()
	}))
	w.Config(`resource "rfs_echo" "slow" {}`)

	apply := w.Start("apply", "-auto-approve")
	<-creating
	apply.Interrupt()
	apply.Wait().Fails("Not created", "context canceled")
	if !w.State()["rfs_echo.slow"].Tainted {
		t.Errorf("not tainted: %v", w.State())
	}
}

func TestKillLetsNoFurtherRequestOut(t *testing.T) {
	t.Parallel()
	mock := acctest.StartMock(t)
	call := func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, mock.URL()+"/v3/projects", nil)
		if err != nil {
			return err
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		return reply.Body.Close()
	}
	creation, cleanUp := make(chan error, 1), make(chan error, 1)
	w := mock.Workspace(echo(func(ctx context.Context) error {
		creation <- call(ctx)
		<-ctx.Done()
		cleanUp <- call(context.WithoutCancel(ctx))
		return nil
	}))
	w.Config(`resource "rfs_echo" "slow" {}`)

	apply := w.Start("apply", "-auto-approve")
	if err := <-creation; err != nil {
		t.Fatal(err)
	}
	apply.Kill()
	apply.Wait().Exits(-1)
	if err := <-cleanUp; err == nil || len(mock.Requests()) != 1 {
		t.Errorf("the clean-up ended in %v, and %d requests arrived", err, len(mock.Requests()))
	}
	if len(w.State()) != 0 {
		t.Errorf("state was written: %v", w.State())
	}
	w.Plan().Says("1 to add")
}

func TestPluginTestingCase(t *testing.T) {
	t.Parallel()
	acctest.StartMock(t).Test(echo(succeed), plugintest.TestCase{Steps: []plugintest.TestStep{{
		Config: `resource "rfs_echo" "one" {}`,
		Check:  plugintest.TestCheckResourceAttr("rfs_echo.one", "region", rfsmock.Region),
	}}})
}

func TestLiveModeLeavesSettingsToTheEnvironment(t *testing.T) {
	t.Setenv("RFS_LIVE", "1")
	first, second := acctest.StartService(t), acctest.StartService(t)
	if block := first.ProviderBlock(); strings.Contains(block, "=") {
		t.Errorf("provider block: %s", block)
	}
	if first.Name("network") == second.Name("network") {
		t.Errorf("two tests share the name %s", first.Name("network"))
	}
	t.Run("a test that needs the mock", func(t *testing.T) {
		acctest.StartMock(t)
		t.Error("was not skipped")
	})
}

func TestFeaturesTellTheCLIsApart(t *testing.T) {
	t.Parallel()
	number := version.Must(version.NewVersion("1.9.0"))
	terraform, tofu := acctest.CLI{Version: number}, acctest.CLI{Version: number, OpenTofu: true}
	if !terraform.Has(acctest.MovedAcrossTypes) || tofu.Has(acctest.MovedAcrossTypes) {
		t.Error("only Terraform 1.9 can move across types")
	}
	tofu.Version = version.Must(version.NewVersion("1.14.0"))
	if tofu.Has(acctest.Actions) {
		t.Error("no OpenTofu has actions")
	}
}
