package provider

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// listBatch is how many listed objects are read at once: Terraform's default parallelism.
const listBatch = 10

// listedResource serves `terraform query` from a resource's own list and read functions.
type listedResource[M any] struct{ managedResource[M] }

func (t *resourceType[M]) listResource() list.ListResource {
	return &listedResource[M]{managedResource[M]{resourceType: t}}
}

func (r *listedResource[M]) ListResourceConfigSchema(
	ctx context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	resp.Schema = listschema.Schema{
		MarkdownDescription: "Finds each " + r.noun + " of a region, so that `terraform query` can write its " +
			"configuration and import block.",
		Attributes: map[string]listschema.Attribute{
			"region": listschema.StringAttribute{
				Optional: true, Validators: validRegion, MarkdownDescription: regionDescription,
			},
		},
	}
	for _, name := range r.scope {
		description := r.schema(ctx).Attributes[name].GetMarkdownDescription()
		resp.Schema.Attributes[name] = listschema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
}

func (r *listedResource[M]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	scope := stringsAt(tfsdk.State(req.Config), slices.Concat([]string{"region"}, r.scope))
	names, err := r.listNames(ctx, req, scope, &diags)
	report(&diags, "Cannot list "+r.noun+"s", err)
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for batch := range slices.Chunk(names, listBatch) {
			results := make([]*list.ListResult, len(batch))
			var reads sync.WaitGroup
			for i, name := range batch {
				reads.Go(func() { results[i] = r.result(ctx, req, scope, name) })
			}
			reads.Wait()
			for _, result := range results {
				if result != nil && !yield(*result) {
					return
				}
			}
		}
	}
}

func (r *listedResource[M]) listNames(
	ctx context.Context, req list.ListRequest, scope map[string]string, diags *diag.Diagnostics,
) ([]string, error) {
	model := decode[M](ctx, blankState(ctx, tfsdk.State{Schema: req.ResourceSchema}, scope, diags), diags)
	op := r.begin(objectOf(model).Region, diags, nil)
	var names []string
	err := r.run(ctx, op, model, timeouts.Value.Read, defaultReadTimeout, func(ctx context.Context) error {
		scope["region"] = op.client.Region()
		for name, err := range r.list(ctx, op, model) {
			if err != nil {
				return err
			}
			names = append(names, name)
			if int64(len(names)) == req.Limit {
				break
			}
		}
		return nil
	})
	return names, err
}

// namesOf turns a listing of objects into what a resourceType's list yields.
func namesOf[T any](objects iter.Seq2[T, error], name func(T) string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for object, err := range objects {
			if !yield(name(object), err) {
				return
			}
		}
	}
}

// result describes one object as an import would, or is nil if the object was deleted after it was listed.
func (r *listedResource[M]) result(
	ctx context.Context, req list.ListRequest, scope map[string]string, name string,
) *list.ListResult {
	result := req.NewListResult(ctx)
	result.DisplayName = name
	address := maps.Clone(scope)
	address[r.identity[0]] = name
	state := blankState(ctx, tfsdk.State{Schema: req.ResourceSchema}, address, &result.Diagnostics)
	if !req.IncludeResource {
		r.storeIdentity(ctx, state, result.Identity)
		return &result
	}

	model := decode[M](ctx, state, &result.Diagnostics)
	op := r.begin(objectOf(model).Region, &result.Diagnostics, noPrivateState{})
	err := r.run(ctx, op, model, timeouts.Value.Read, defaultReadTimeout, func(ctx context.Context) error {
		return r.read(ctx, op, model)
	})
	if errors.Is(err, r.gone) {
		return nil
	}
	r.report(&result.Diagnostics, "Cannot read", state, err)
	r.store(ctx, op, model, &state, result.Identity)
	result.Resource.Raw = state.Raw
	return &result
}

// noPrivateState stands in for the private state that a listed object does not have.
type noPrivateState struct{}

func (noPrivateState) GetKey(context.Context, string) ([]byte, diag.Diagnostics) { return nil, nil }
func (noPrivateState) SetKey(context.Context, string, []byte) diag.Diagnostics   { return nil }
