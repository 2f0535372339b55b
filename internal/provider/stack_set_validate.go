package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// validateStackSet refuses the combinations that RFS would. Terraform calls it again as values become known.
func validateStackSet(ctx context.Context, op *operation, config *stackSetModel) error {
	if !config.PermissionModel.IsUnknown() {
		serviceManaged := config.permissions() == rfs.ServiceManaged
		if err := config.checkPermissions(serviceManaged); err != nil {
			return err
		}
		targets := config.targets(ctx, op)
		for _, name := range sortedKeys(targets) {
			// The error points at no attribute, since Terraform would print the target's link.
			if err := targets[name].check(serviceManaged); err != nil {
				return fmt.Errorf("the target %q %w", name, err)
			}
		}
	}
	if err := checkPreferences(config.preferences(ctx, op)); err != nil {
		return attributeError("operation_preferences", err)
	}
	if isSet(config.VarsURISHA256) && config.VarsURI.IsNull() {
		return attributeError(content.InputVarsURISHA256, errors.New("there is no file to pin: set vars_uri"))
	}
	wanted, err := config.content().load(ctx, op)
	if err != nil {
		return content.UnlessAbsent(err)
	}
	allNamed := !wanted.Source.Partial && wanted.Source.VarsURI == ""
	return config.checkTargetVars(wanted, allNamed)
}

func (m *stackSetModel) checkPermissions(serviceManaged bool) error {
	switch {
	case serviceManaged && (isSet(m.AdministrationAgency) || isSet(m.ManagedAgency)):
		return errors.New("RFS makes the agencies of a SERVICE_MANAGED set itself: remove administration_agency and " +
			"managed_agency")
	case !serviceManaged && (m.AdministrationAgency.IsNull() || m.ManagedAgency.IsNull()):
		return errors.New(`a SELF_MANAGED set needs administration_agency and managed_agency; ` +
			`to let RFS make them, set permission_model = "SERVICE_MANAGED"`)
	case !serviceManaged && callIdentity(m.CallIdentity) != "":
		return attributeError("call_identity",
			errors.New("a delegated administrator can work only on a SERVICE_MANAGED set"))
	}
	return nil
}

func (t targetModel) check(serviceManaged bool) error {
	// A target whose accounts are unknown is neither listed nor unlisted.
	listed := isSet(t.DomainIDs) || isSet(t.DomainIDsURI)
	unlisted := t.DomainIDs.IsNull() && t.DomainIDsURI.IsNull()
	filter := cmp.Or(rfs.AccountFilter(t.DomainIDFilterType.ValueString()), rfs.FilterNone)
	switch {
	case isSet(t.DomainIDs) && isSet(t.DomainIDsURI):
		return errors.New("has both domain_ids and domain_ids_uri; keep one")
	case !serviceManaged && (isSet(t.OrganizationalUnitIDs) || isSet(t.DomainIDFilterType)):
		return errors.New(`can have organizational_unit_ids or domain_id_filter_type ` +
			`only with permission_model = "SERVICE_MANAGED"`)
	case !serviceManaged && unlisted:
		return errors.New("needs domain_ids or domain_ids_uri")
	case !serviceManaged:
		return nil
	case t.OrganizationalUnitIDs.IsNull():
		return errors.New("needs organizational_unit_ids, since the set is SERVICE_MANAGED; to pick single " +
			"accounts, give the root's id and the filter type INTERSECTION")
	case t.DomainIDFilterType.IsUnknown():
		return nil
	case filter == rfs.FilterNone && listed:
		return errors.New("lists accounts beside its units, so it needs a domain_id_filter_type: INTERSECTION, " +
			"DIFFERENCE or UNION")
	case filter != rfs.FilterNone && unlisted:
		return fmt.Errorf("has the filter type %s, so it needs domain_ids or domain_ids_uri", filter)
	}
	return nil
}

func checkPreferences(p rfs.Preferences) error {
	if len(p.RegionOrder) > 0 && p.RegionConcurrency == rfs.ParallelRegions {
		return errors.New("region_order needs the region_concurrency_type SEQUENTIAL")
	}
	hasPercentage := p.TolerancePercent != nil && *p.TolerancePercent > 0
	if p.ToleranceMode == rfs.SoftTolerance || p.ConcurrencyCount == nil || hasPercentage {
		return nil
	}
	var tolerance int64
	if p.ToleranceCount != nil {
		tolerance = *p.ToleranceCount
	}
	if *p.ConcurrencyCount > tolerance+1 {
		return fmt.Errorf("max_concurrent_count may exceed failure_tolerance_count by one at most: "+
			"raise that to %d, or set failure_tolerance_mode = %q", *p.ConcurrencyCount-1, rfs.SoftTolerance)
	}
	return nil
}

// checkTargetVars checks the overrides against the targets and the set's content.
// allNamed says that wanted has all the variables that the set will give a value.
func (m *stackSetModel) checkTargetVars(wanted *content.Content, allNamed bool) error {
	targets, targetVars, overrides := m.Targets.Elements(), attributesOf(m.TargetVars), m.overrides()
	for _, target := range sortedKeys(targetVars) {
		err := checkObject(targetVars[target])
		switch {
		case targets[target] == nil && !m.Targets.IsUnknown():
			err = errors.New("targets has no target of this name")
		case err == nil:
			err = checkOverrides(overrides[target], wanted, allNamed)
		}
		if err != nil {
			return attributeError("target_vars", fmt.Errorf("%s: %w", target, err))
		}
	}
	return nil
}

func checkOverrides(overrides template.Values, wanted *content.Content, allNamed bool) error {
	for _, name := range sortedKeys(overrides) {
		if wanted.Template != nil {
			if err := wanted.Template.CheckValue(name, overrides[name]); err != nil {
				return err
			}
		}
		if _, given := wanted.Values[name]; given || !allNamed {
			continue
		}
		const rule = "RFS can override only a variable that the set gives a value"
		if slices.ContainsFunc(wanted.Unread, isVarsURI) {
			return fmt.Errorf("%s, and vars_uri, which may give %q, cannot be read: renew that link", rule, name)
		}
		return fmt.Errorf("%s, and a default in the template is none: add %q to vars", rule, name)
	}
	// Without a link every variable travels inline, and RFS limits the text that an instance ends up with.
	combined := template.Values{}
	if wanted.Source.VarsURI == "" {
		maps.Copy(combined, wanted.Values)
	}
	maps.Copy(combined, overrides)
	if cty.ObjectVal(combined).IsWhollyKnown() && len(combined.Encode()) > template.MaxInlineBytes {
		return fmt.Errorf("with these overrides the variables come to more than the %d bytes that RFS takes",
			template.MaxInlineBytes)
	}
	return nil
}
