package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// identityNames lists the attributes of the identity. Each mirrors the resource's attribute of the same name.
func (t *resourceType[M]) identityNames() []string {
	return slices.Concat([]string{"region"}, t.identity, t.scope)
}

// namingAttribute is the attribute that names an object in messages.
func (t *resourceType[M]) namingAttribute() string { return t.identity[len(t.identity)-1] }

func (r *managedResource[M]) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{}
	for _, name := range r.identityNames() {
		required := slices.Contains(r.identity, name)
		resp.IdentitySchema.Attributes[name] = identityschema.StringAttribute{
			RequiredForImport: required,
			OptionalForImport: !required,
			Description:       fmt.Sprintf("The %s's `%s`.", r.noun, name),
		}
	}
}

func (t *resourceType[M]) storeIdentity(ctx context.Context, state tfsdk.State, identity *tfsdk.ResourceIdentity) {
	values := map[string]tftypes.Value{}
	for _, name := range t.identityNames() {
		values[name] = tftypes.NewValue(tftypes.String, stringAt(state, name).ValueStringPointer())
	}
	identity.Raw = tftypes.NewValue(identity.Schema.Type().TerraformType(ctx), values)
}

func (r *managedResource[M]) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	var address map[string]string
	if req.ID == "" {
		address = stringsAt(tfsdk.State{Raw: req.Identity.Raw}, r.identityNames())
	} else {
		var err error
		if address, err = r.parseImportID(req.ID); err != nil {
			report(&resp.Diagnostics, "Cannot import "+r.noun, err)
			return
		}
	}
	resp.State = blankState(ctx, resp.State, address, &resp.Diagnostics)
}

// parseImportID reads "[region/]identity/...[,scope=value...]" into attribute values.
func (t *resourceType[M]) parseImportID(id string) (map[string]string, error) {
	form := []string{"[region/]", strings.Join(t.identity, "/")}
	for _, name := range t.scope {
		form = append(form, "[,"+name+"=value]")
	}
	malformed := fmt.Errorf("the id %q does not have the form %s", id, strings.Join(form, ""))

	fields := strings.Split(id, ",")
	parts, names := strings.Split(fields[0], "/"), t.identity
	if len(parts) == len(names)+1 {
		names = slices.Concat([]string{"region"}, names)
	}
	if len(parts) != len(names) || slices.Contains(parts, "") {
		return nil, malformed
	}
	address := map[string]string{}
	for i, name := range names {
		address[name] = parts[i]
	}
	for _, field := range fields[1:] {
		name, value, _ := strings.Cut(field, "=")
		if !slices.Contains(t.scope, name) || value == "" {
			return nil, malformed
		}
		address[name] = value
	}
	return address, nil
}

// importID is the inverse of parseImportID.
func (t *resourceType[M]) importID(object tfsdk.State) string {
	address := stringsAt(object, t.identityNames())
	parts := []string{address["region"]}
	for _, name := range t.identity {
		parts = append(parts, address[name])
	}
	fields := []string{strings.TrimPrefix(strings.Join(parts, "/"), "/")}
	for _, name := range t.scope {
		if value, ok := address[name]; ok {
			fields = append(fields, name+"="+value)
		}
	}
	return strings.Join(fields, ",")
}

// importAdvice tells how to take over an object whose name is taken. A provider is not told a resource's address.
func (t *resourceType[M]) importAdvice(object tfsdk.State) string {
	const advice = "If this apply replaces the %[1]s, the cause is create_before_destroy, on this resource or on " +
		"one that depends on it: the new %[1]s cannot have the name while the old one exists. To keep the old one, " +
		"untaint it or leave out -replace.\n\n" +
		"If state does not hold the %[1]s, choose another %[2]s, or take it over with this block, " +
		"where NAME is this resource's name:\n\n" +
		"  import {\n    to = %[3]s.NAME\n    id = %[4]q\n  }"
	return fmt.Sprintf(advice, t.noun, t.namingAttribute(), typePrefix+t.name, t.importID(object))
}
