package rfs

import (
	"context"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// Deployment is a run that RFS has accepted. Huawei's support asks for the id of the request that started it.
type Deployment struct{ ID, RequestID string }

func startDeployment[Request, Reply any](
	ctx context.Context,
	c *Client,
	method func(api, *Request) (*Reply, error),
	request *Request,
	id func(*Reply) *string,
) (started Deployment, err error) {
	keepRequestID := func(call *cloud.Call) { call.RequestID = &started.RequestID }
	started.ID, err = start(ctx, c, method, request, id, keepRequestID)
	return started, err
}

// DeployStack starts a deployment, which replaces the template and all variables.
func (c *Client) DeployStack(ctx context.Context, stack Ref, payload Payload) (Deployment, error) {
	return sendingVars(c, payload.VarsBody, func(varsBody *string) (Deployment, error) {
		return startDeployment(ctx, c, api.DeployStack, &model.DeployStackRequest{
			StackName: stack.Name,
			Body: &model.DeployStackRequestBody{
				StackId:       optional(stack.ID),
				TemplateBody:  optional(payload.TemplateBody),
				TemplateUri:   optional(payload.TemplateURI),
				VarsBody:      varsBody,
				VarsUri:       optional(payload.VarsURI),
				VarsStructure: payload.varsStructure(),
			},
		}, func(reply *model.DeployStackResponse) *string { return reply.DeploymentId })
	})
}

// ContinueDeployment runs a failed deployment again.
func (c *Client) ContinueDeployment(ctx context.Context, stack Ref) (Deployment, error) {
	return startDeployment(ctx, c, api.ContinueDeployStack, &model.ContinueDeployStackRequest{
		StackName: stack.Name,
		Body:      &model.ContinueDeployStackRequestBody{StackId: optional(stack.ID)},
	}, func(reply *model.ContinueDeployStackResponse) *string { return reply.DeploymentId })
}

// ContinueRollback runs a failed rollback again.
func (c *Client) ContinueRollback(ctx context.Context, stack Ref) (Deployment, error) {
	return startDeployment(ctx, c, api.ContinueRollbackStack, &model.ContinueRollbackStackRequest{
		StackName: stack.Name,
		Body:      &model.ContinueRollbackStackRequestBody{StackId: optional(stack.ID)},
	}, func(reply *model.ContinueRollbackStackResponse) *string { return reply.DeploymentId })
}
