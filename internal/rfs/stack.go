package rfs

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// StackStatus is where a stack stands. RFS may add statuses, so the methods go by the suffix.
type StackStatus string

// The statuses that RFS documents.
const (
	CreationComplete     StackStatus = "CREATION_COMPLETE" // an empty stack
	DeploymentInProgress StackStatus = "DEPLOYMENT_IN_PROGRESS"
	DeploymentComplete   StackStatus = "DEPLOYMENT_COMPLETE"
	DeploymentFailed     StackStatus = "DEPLOYMENT_FAILED"
	RollbackInProgress   StackStatus = "ROLLBACK_IN_PROGRESS"
	RollbackComplete     StackStatus = "ROLLBACK_COMPLETE"
	RollbackFailed       StackStatus = "ROLLBACK_FAILED"
	DeletionInProgress   StackStatus = "DELETION_IN_PROGRESS"
	DeletionFailed       StackStatus = "DELETION_FAILED"
)

// Busy reports whether the stack is being changed, and so refuses writes and shows no outputs.
func (s StackStatus) Busy() bool { return strings.HasSuffix(string(s), "_IN_PROGRESS") }

// Failed reports whether the last change did not take. That includes one that was rolled back.
func (s StackStatus) Failed() bool {
	return strings.HasSuffix(string(s), "_FAILED") || s == RollbackComplete
}

// StackSummary is what a listing says of a stack.
type StackSummary struct {
	Ref
	Description          string
	Status               StackStatus
	StatusMessage        string
	CreatedAt, UpdatedAt time.Time // in whole seconds
}

// StackSettings are what can change without a deployment.
type StackSettings struct {
	Description        string
	Agencies           map[string]string // provider name => agency name or URN
	AutoRollback       bool
	DeletionProtection bool

	// AgencyURNs has the URN of each agency that RFS has shown by both name and URN.
	AgencyURNs map[string]string
}

// AgenciesAs returns the agencies, each in the form that it has in known if RFS has shown both forms.
func (s StackSettings) AgenciesAs(known map[string]string) map[string]string {
	agencies := maps.Clone(s.Agencies)
	for provider, urn := range s.AgencyURNs {
		if known[provider] == urn {
			agencies[provider] = urn
		}
	}
	return agencies
}

// Stack is a stack's metadata.
type Stack struct {
	StackSummary
	Settings StackSettings
	Vars     Vars
	// ReadAfter is a time that RFS's clock had reached before this was read, or zero.
	ReadAfter time.Time
}

// StackPatch changes the settings that are not nil.
type StackPatch struct {
	Description        *string
	Agencies           *map[string]string
	AutoRollback       *bool
	DeletionProtection *bool
}

// CreateStack makes an empty stack.
func (c *Client) CreateStack(ctx context.Context, name string, settings StackSettings) (Ref, error) {
	body := &model.CreateStackRequestBody{
		StackName:                name,
		Description:              optional(settings.Description),
		EnableAutoRollback:       optional(settings.AutoRollback),
		EnableDeletionProtection: optional(settings.DeletionProtection),
	}
	if len(settings.Agencies) > 0 {
		body.Agencies = agencyList(settings.Agencies)
	}
	id, err := start(ctx, c, api.CreateStack, &model.CreateStackRequest{Body: body},
		func(reply *model.CreateStackResponse) *string { return reply.StackId })
	return Ref{Name: name, ID: id}, err
}

// Stack reads a stack's metadata.
func (c *Client) Stack(ctx context.Context, stack Ref) (*Stack, error) {
	return c.stack(ctx, stack)
}

func (c *Client) stack(ctx context.Context, stack Ref, options ...callOption) (*Stack, error) {
	get := requiring(api.GetStackMetadata, func(reply *model.GetStackMetadataResponse) *string { return reply.StackId })
	var readAfter time.Time
	options = append(options, func(call *cloud.Call) { call.SentAfter = &readAfter })
	request := &model.GetStackMetadataRequest{StackName: stack.Name, StackId: optional(stack.ID)}
	reply, err := call(ctx, c, get, request, options...)
	if err != nil {
		return nil, err
	}
	agencies, urns := agenciesFrom(value(reply.Agencies))
	return &Stack{
		StackSummary: StackSummary{
			Ref:           Ref{Name: reply.StackName, ID: value(reply.StackId)},
			Description:   value(reply.Description),
			Status:        StackStatus(enum(reply.Status)),
			StatusMessage: value(reply.StatusMessage),
			CreatedAt:     timestamp(reply.CreateTime),
			UpdatedAt:     timestamp(reply.UpdateTime),
		},
		Settings: StackSettings{
			Description:        value(reply.Description),
			Agencies:           agencies,
			AgencyURNs:         urns,
			AutoRollback:       value(reply.EnableAutoRollback),
			DeletionProtection: value(reply.EnableDeletionProtection),
		},
		Vars:      varsFrom(reply.VarsBody, reply.VarsUriContent, reply.VarsStructure),
		ReadAfter: readAfter,
	}, nil
}

// agenciesFrom returns the Agencies and the AgencyURNs of StackSettings.
func agenciesFrom(list []model.Agency) (agencies, urns map[string]string) {
	agencies = map[string]string{}
	for _, agency := range list {
		name, urn := value(agency.AgencyName), value(agency.AgencyUrn)
		agencies[agency.ProviderName] = cmp.Or(name, urn)
		if name == "" || urn == "" {
			continue
		}
		if urns == nil {
			urns = map[string]string{}
		}
		urns[agency.ProviderName] = urn
	}
	return agencies, urns
}

// Stacks lists the project's stacks, newest first.
func (c *Client) Stacks(ctx context.Context) iter.Seq2[StackSummary, error] {
	return paged(stackSummaryFrom, func(marker *string) (*[]model.Stack, *model.PageInfo, error) {
		return c.stackPage(ctx, marker)
	})
}

// StackPage tries once to read the page of Stacks at a marker. The marker is empty before the first and after the last.
func (c *Client) StackPage(ctx context.Context, marker string) (stacks []StackSummary, next string, err error) {
	items, page, err := c.stackPage(ctx, optional(marker), once)
	return each(items, stackSummaryFrom), value(value(page).NextMarker), err
}

func (c *Client) stackPage(
	ctx context.Context, marker *string, options ...callOption,
) (*[]model.Stack, *model.PageInfo, error) {
	reply, err := call(ctx, c, api.ListStacks, &model.ListStacksRequest{Marker: marker}, options...)
	return value(reply).Stacks, value(reply).PageInfo, err
}

func stackSummaryFrom(stack model.Stack) StackSummary {
	return StackSummary{
		Ref:           Ref{Name: stack.StackName, ID: value(stack.StackId)},
		Description:   value(stack.Description),
		Status:        StackStatus(enum(stack.Status)),
		StatusMessage: value(stack.StatusMessage),
		CreatedAt:     timestamp(stack.CreateTime),
		UpdatedAt:     timestamp(stack.UpdateTime),
	}
}

// UpdateStack changes settings and deploys nothing. Settings that are as wanted already are a success.
func (c *Client) UpdateStack(ctx context.Context, stack Ref, patch StackPatch) error {
	body := &model.UpdateStackRequestBody{
		StackId:                  optional(stack.ID),
		Description:              patch.Description,
		EnableAutoRollback:       patch.AutoRollback,
		EnableDeletionProtection: patch.DeletionProtection,
	}
	if patch.Agencies != nil {
		body.Agencies = agencyList(*patch.Agencies)
	}
	_, err := call(ctx, c, api.UpdateStack, &model.UpdateStackRequest{StackName: stack.Name, Body: body})
	if errors.Is(err, ErrNothingToChange) {
		return nil
	}
	return err
}

func agencyList(agencies map[string]string) *[]model.Agency {
	list := []model.Agency{}
	for _, provider := range slices.Sorted(maps.Keys(agencies)) {
		name, urn := agencyNameOrURN(agencies[provider])
		list = append(list, model.Agency{ProviderName: provider, AgencyName: name, AgencyUrn: urn})
	}
	return &list
}

// DeleteStack starts to delete a stack, and its resources unless they are to be retained.
func (c *Client) DeleteStack(ctx context.Context, stack Ref, retain bool) error {
	if !retain {
		request := &model.DeleteStackRequest{StackName: stack.Name, StackId: optional(stack.ID)}
		_, err := call(ctx, c, api.DeleteStack, request)
		return err
	}
	_, err := call(ctx, c, api.DeleteStackEnhanced, &model.DeleteStackEnhancedRequest{
		StackName: stack.Name,
		Body:      &model.DeleteStackEnhancedRequestBody{StackId: optional(stack.ID), RetainAllResources: &retain},
	})
	return err
}

// StackTemplate fetches the template of the latest deployment, even a failed one, as text or as a zip.
func (c *Client) StackTemplate(ctx context.Context, stack Ref) ([]byte, error) {
	request := &model.GetStackTemplateRequest{StackName: stack.Name, StackId: optional(stack.ID)}
	return download(ctx, c, api.GetStackTemplate, request,
		func(reply *model.GetStackTemplateResponse) *string { return reply.Location })
}
