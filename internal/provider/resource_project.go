package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// checkProject keeps "no such object" in another project from being taken to mean that ours is gone.
func checkProject(ctx context.Context, op *operation, recorded *types.String) error {
	project, err := op.client.ProjectID(ctx)
	if err != nil {
		return err
	}
	if known := recorded.ValueString(); known != "" && known != project {
		return fmt.Errorf("it is in project %s, but the provider's credentials are for project %s in %s; "+
			"use the credentials of the account that holds it", known, project, op.client.Region())
	}
	*recorded = types.StringValue(project)
	return nil
}

// errMovedAndMissing stands in for "no such object" while state has no project to check.
func errMovedAndMissing(project, region string) error {
	return fmt.Errorf("it is not in project %s of %s, and state that was moved does not say where it was; "+
		"check the credentials and the region, or remove it from state if it is gone", project, region)
}
