package provider

import (
	"context"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// resourceType declares a resource whose model is M, which embeds objectModel.
// Its functions return plain errors: see report for how they are shown.
type resourceType[M any] struct {
	// name follows the provider's prefix, and noun is how messages call one object.
	name, noun string
	// gone is the only error that takes an object out of state.
	gone rfs.Gone
	// schema need not declare region.
	schema func(context.Context) schema.Schema
	// identity names the string attributes that address an object within a region, in the order of an import id.
	// The last one names the object in messages.
	identity []string
	// scope names optional string attributes that are needed to find an object.
	// An import id ends in ",name=value" for each.
	scope []string

	// validate, which is optional, runs without the service and may see unknown values.
	validate func(ctx context.Context, op *operation, config *M) error
	// plan, which is optional, completes change.planned.
	plan func(ctx context.Context, op *operation, change *change[M]) error
	// create completes change.planned. That is stored, even after an error, once its id is known.
	create func(ctx context.Context, op *operation, change *change[M]) error
	// read updates state, and returns gone if the object no longer exists. After an import the id is null.
	read func(ctx context.Context, op *operation, state *M) error
	// update completes change.planned. After an error change.prior is stored, so what did happen belongs there.
	update func(ctx context.Context, op *operation, change *change[M]) error
	// delete may return gone.
	delete func(ctx context.Context, op *operation, state *M) error

	// moves fill a blank model from the state of the official provider's types, by their names. A refresh follows.
	moves map[string]func(old officialState, model *M)
	// list, for a type that is also a list resource, yields the objects' names.
	// Its model has only the region and the attributes of the scope.
	list func(ctx context.Context, op *operation, scope *M) iter.Seq2[string, error]
}

// change is one step of a resource. prior is nil for a creation; config and planned are nil for a destruction.
type change[M any] struct {
	config, prior, planned *M
	// replaceFor lists the attributes that force a replacement. A plan function may add to it.
	replaceFor path.Paths
}

func (c *change[M]) replacing() bool { return len(c.replaceFor) > 0 }

// objectModel holds the attributes that every resource has.
type objectModel struct {
	ID     types.String `tfsdk:"id"`
	Region types.String `tfsdk:"region"`
}

func (o *objectModel) object() *objectModel { return o }

func objectOf[M any](model *M) *objectModel {
	return any(model).(interface{ object() *objectModel }).object() //nolint:forcetypeassert // Every model embeds it.
}
