package provider

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// library holds what the resources and data sources of RFS's four libraries have in common.
type library[D any] struct {
	noun string
	in   func(*rfs.Client) rfs.Library[D]
}

var (
	templateLibrary = library[rfs.TemplateDetails]{"template", (*rfs.Client).Templates}
	hookLibrary     = library[rfs.HookDetails]{"private hook", (*rfs.Client).Hooks}
	moduleLibrary   = library[rfs.ModuleDetails]{"private module", (*rfs.Client).Modules}
	providerLibrary = library[rfs.ProviderDetails]{"private provider", (*rfs.Client).Providers}
)

// entryModel is embedded by the resource of a template, hook, module or provider.
type entryModel struct {
	objectModel
	ProjectID   types.String `tfsdk:"project_id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	CreatedAt   types.String `tfsdk:"created_at"`
}

func (m *entryModel) entry() *entryModel { return m }

func (m *entryModel) ref() rfs.Ref {
	return rfs.Ref{Name: m.Name.ValueString(), ID: m.ID.ValueString()}
}

// moveFrom reads the official provider's attributes, which start with a prefix such as "module_".
func (m *entryModel) moveFrom(old officialState, prefix string) {
	m.ID, m.Name, m.Description = old.text(prefix+"id"), old.text(prefix+"name"), old.text(prefix+"description")
}

func (l library[D]) attributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":          constantAttribute("The " + l.noun + "'s id. Unlike its name, it is never used again."),
		"project_id":  constantAttribute("The project that holds the " + l.noun + "."),
		"name":        nameAttribute(l.noun),
		"description": descriptionAttribute("What the " + l.noun + " is for."),
		"created_at":  constantAttribute("When the " + l.noun + " was created, in RFC 3339."),
	}
}

// entryStep is a change that is reduced to the attributes which all entries have.
type entryStep struct {
	prior, planned *entryModel
	replacing      bool
}

func entryStepOf[M any, P interface {
	*M
	entry() *entryModel
}](c *change[M]) entryStep {
	step := entryStep{replacing: c.replacing()}
	if c.prior != nil {
		step.prior = P(c.prior).entry()
	}
	if c.planned != nil {
		step.planned = P(c.planned).entry()
	}
	return step
}

// create sets the model's id as soon as the entry exists.
func (l library[D]) create(
	ctx context.Context, op *operation, m *entryModel, details D, first rfs.Draft,
) (rfs.Entry[D], error) {
	if err := checkProject(ctx, op, &m.ProjectID); err != nil {
		return rfs.Entry[D]{}, err
	}
	wanted := rfs.Entry[D]{Ref: m.ref(), Description: m.Description.ValueString(), Details: details}
	ref, err := l.in(op.client).Create(ctx, wanted, first)
	if err != nil {
		return rfs.Entry[D]{}, err
	}
	m.ID = types.StringValue(ref.ID)
	entry, err := l.in(op.client).Get(ctx, ref)
	m.CreatedAt = timeOrNull(entry.CreatedAt)
	return entry, err
}

func (l library[D]) read(ctx context.Context, op *operation, m *entryModel) (rfs.Entry[D], error) {
	if err := checkProject(ctx, op, &m.ProjectID); err != nil {
		return rfs.Entry[D]{}, err
	}
	entry, err := l.in(op.client).Get(ctx, m.ref())
	if err == nil {
		m.ID = types.StringValue(entry.ID)
		m.Description = refreshedString(m.Description, entry.Description)
		m.CreatedAt = timeOrNull(entry.CreatedAt)
	}
	return entry, err
}

// updateDescription also notes the new description in the prior state, in case a later part of the update fails.
func (l library[D]) updateDescription(ctx context.Context, op *operation, step entryStep) error {
	if description := step.planned.Description.ValueString(); description != step.prior.Description.ValueString() {
		err := l.in(op.client).Describe(ctx, step.prior.ref(), description)
		if errors.Is(err, rfs.ErrDescriptionKept) {
			err = fmt.Errorf("%w %s; set it to that, or to another text", err, step.prior.Description)
			return attributeError("description", err)
		}
		if err != nil {
			return err
		}
	}
	step.prior.Description = step.planned.Description
	return nil
}

func (l library[D]) delete(ctx context.Context, op *operation, m *entryModel) error {
	if err := checkProject(ctx, op, &m.ProjectID); err != nil {
		return err
	}
	return l.in(op.client).Delete(ctx, m.ref())
}

func (l library[D]) names(ctx context.Context, op *operation) iter.Seq2[string, error] {
	return namesOf(l.in(op.client).List(ctx), func(entry rfs.Entry[D]) string { return entry.Name })
}
