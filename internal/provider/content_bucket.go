package provider

import (
	"context"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// checkDeployable finds at plan what would keep content from being sent.
func checkDeployable(ctx context.Context, op *operation, wanted *content.Content) error {
	if err := wanted.CheckDeployable(op.artifactBucket); err != nil {
		return err
	}
	return checkBucketFor(ctx, op, wanted)
}

func checkBucketFor(ctx context.Context, op *operation, wanted *content.Content) error {
	if !wanted.NeedsUpload() {
		return nil
	}
	return op.checkBucket(ctx)
}

// checkBucket checks that the artifact bucket is in the object's region, if both are known.
func (op *operation) checkBucket(ctx context.Context) error {
	if op.client == nil || op.artifactBucket == "" {
		return nil
	}
	if err := op.client.Session().CheckBucket(ctx, op.client.Region(), op.artifactBucket); err != nil {
		return fmt.Errorf("artifact_bucket: %w", err)
	}
	return nil
}
