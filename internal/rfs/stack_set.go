package rfs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// PermissionModel says who makes the agencies through which a stack set reaches its accounts.
type PermissionModel string

// The permission models.
const (
	SelfManaged    PermissionModel = "SELF_MANAGED"
	ServiceManaged PermissionModel = "SERVICE_MANAGED"
)

// CallIdentity is the role in which a caller addresses the stack sets of an organization.
// The empty one means AsSelf, and is the only one for a self-managed set.
type CallIdentity string

// The call identities.
const (
	AsSelf           CallIdentity = "SELF"
	AsDelegatedAdmin CallIdentity = "DELEGATED_ADMIN"
)

// SetRef names a stack set. RFS does not remember the identity, so every call repeats it.
type SetRef struct {
	Ref
	Identity CallIdentity
}

// SetStatus is where a stack set stands.
type SetStatus string

// The statuses of a stack set.
const (
	SetIdle        SetStatus = "IDLE"
	SetBusy        SetStatus = "OPERATION_IN_PROGRESS"
	SetDeactivated SetStatus = "DEACTIVATED"
)

// StackSetSummary is what a listing says of a stack set.
type StackSetSummary struct {
	Ref
	Description          string
	PermissionModel      PermissionModel
	Status               SetStatus
	CreatedAt, UpdatedAt time.Time
}

// SetSettings are what can change without a deployment.
type SetSettings struct {
	Description             string
	InitialStackDescription string
	AdministrationAgency    string // a name or a URN
	ManagedAgency           string
	ParallelOperations      bool
}

// StackSet is a stack set's metadata.
type StackSet struct {
	StackSetSummary
	Vars  Vars
	Units []string // the organizational units that instances were created in

	settings  SetSettings
	agencyURN string
}

// Settings returns the set's settings. RFS may go on showing the administration agency's name
// after it was given a URN, or the reverse, so of the two this picks the form that agency has.
func (s *StackSet) Settings(agency string) SetSettings {
	settings := s.settings
	_, urn := agencyNameOrURN(agency)
	if wantsURN := urn != nil; wantsURN || settings.AdministrationAgency == "" {
		settings.AdministrationAgency = cmp.Or(s.agencyURN, settings.AdministrationAgency)
	}
	return settings
}

// CreateStackSet makes a stack set without instances. If the reply is lost, it takes a set of that name
// for its own only if that is new, unused, and as the request would have made it.
func (c *Client) CreateStackSet(
	ctx context.Context, set SetRef, permissions PermissionModel, settings SetSettings, payload Payload,
) (SetRef, error) {
	body := &model.CreateStackSetRequestBody{
		StackSetName:            set.Name,
		StackSetDescription:     optional(settings.Description),
		InitialStackDescription: optional(settings.InitialStackDescription),
		ManagedAgencyName:       optional(settings.ManagedAgency),
		ManagedOperation:        &model.ManagedOperation{EnableParallelOperation: &settings.ParallelOperations},
		TemplateBody:            optional(payload.TemplateBody),
		TemplateUri:             optional(payload.TemplateURI),
		VarsUri:                 optional(payload.VarsURI),
	}
	body.AdministrationAgencyName, body.AdministrationAgencyUrn = agencyNameOrURN(settings.AdministrationAgency)
	setEnum(&body.PermissionModel, permissions)
	setEnum(&body.CallIdentity, set.Identity)

	since := time.Now().Add(-ClockSlack)
	send := func(ctx context.Context) (string, error) {
		return sendingVars(c, payload.VarsBody, func(varsBody *string) (string, error) {
			body.VarsBody = varsBody
			return start(ctx, c, api.CreateStackSet, &model.CreateStackSetRequest{Body: body},
				func(reply *model.CreateStackSetResponse) *string { return reply.StackSetId })
		})
	}
	find := func(ctx context.Context) (string, error) {
		found, err := c.StackSet(ctx, set)
		if err != nil {
			return "", UnlessNotFound(err)
		}
		history, err := Collect(c.SetOperations(ctx, set))
		if err != nil {
			return "", err
		}
		asRequested := found.PermissionModel == permissions && found.Settings(settings.AdministrationAgency) == settings
		isNew := len(history) == 0 && !found.CreatedAt.Before(since)
		if !asRequested || !isNew {
			return "", nameTaken(set.Name)
		}
		return found.ID, nil
	}
	id, err := c.CreateOnce(ctx, send, find)
	set.ID = id
	return set, err
}

// StackSet reads a stack set's metadata.
func (c *Client) StackSet(ctx context.Context, set SetRef) (*StackSet, error) {
	// RFS documents no code for a set of another id, which could then not be told from any other
	// 400. So the id is compared here, and not sent.
	request := &model.ShowStackSetMetadataRequest{StackSetName: set.Name}
	setEnum(&request.CallIdentity, set.Identity)
	show := requiring(api.ShowStackSetMetadata, func(reply *model.ShowStackSetMetadataResponse) *string {
		return reply.StackSetId
	})
	reply, err := call(ctx, c, show, request)
	if err != nil {
		return nil, err
	}
	if id := *reply.StackSetId; set.ID != "" && id != set.ID {
		return nil, &Error{
			Operation: "ShowStackSetMetadata",
			Message:   fmt.Sprintf("the name %q now belongs to the stack set %s", set.Name, id),
			Causes:    []error{ErrOtherID, StackSetGone},
		}
	}
	return &StackSet{
		StackSetSummary: StackSetSummary{
			Ref:             Ref{Name: reply.StackSetName, ID: *reply.StackSetId},
			Description:     value(reply.StackSetDescription),
			PermissionModel: cmp.Or(PermissionModel(enum(reply.PermissionModel)), SelfManaged),
			Status:          SetStatus(enum(reply.Status)),
			CreatedAt:       timestamp(reply.CreateTime),
			UpdatedAt:       timestamp(reply.UpdateTime),
		},
		Vars:  varsFrom(reply.VarsBody, reply.VarsUriContent, nil),
		Units: value(reply.OrganizationalUnitIds),
		settings: SetSettings{
			Description:             value(reply.StackSetDescription),
			InitialStackDescription: value(reply.InitialStackDescription),
			AdministrationAgency:    value(reply.AdministrationAgencyName),
			ManagedAgency:           value(reply.ManagedAgencyName),
			ParallelOperations:      value(value(reply.ManagedOperation).EnableParallelOperation),
		},
		agencyURN: value(reply.AdministrationAgencyUrn),
	}, nil
}

// StackSets lists the stack sets that an identity sees, newest first.
func (c *Client) StackSets(ctx context.Context, identity CallIdentity) iter.Seq2[StackSetSummary, error] {
	return paged(stackSetSummaryFrom, func(marker *string) (*[]model.StackSet, *model.PageInfo, error) {
		request := &model.ListStackSetsRequest{Marker: marker}
		setEnum(&request.CallIdentity, identity)
		reply, err := call(ctx, c, api.ListStackSets, request)
		return value(reply).StackSets, value(reply).PageInfo, err
	})
}

func stackSetSummaryFrom(set model.StackSet) StackSetSummary {
	return StackSetSummary{
		Ref:             Ref{Name: set.StackSetName, ID: value(set.StackSetId)},
		Description:     value(set.StackSetDescription),
		PermissionModel: cmp.Or(PermissionModel(enum(set.PermissionModel)), SelfManaged),
		Status:          SetStatus(enum(set.Status)),
		CreatedAt:       timestamp(set.CreateTime),
		UpdatedAt:       timestamp(set.UpdateTime),
	}
}

// UpdateStackSet sends the settings that differ between from and to, and deploys nothing.
func (c *Client) UpdateStackSet(ctx context.Context, set SetRef, from, to SetSettings) error {
	changed := func(from, to string) *string {
		if from == to {
			return nil
		}
		return &to
	}
	body := &model.UpdateStackSetRequestBody{
		StackSetId:              optional(set.ID),
		StackSetDescription:     changed(from.Description, to.Description),
		InitialStackDescription: changed(from.InitialStackDescription, to.InitialStackDescription),
		ManagedAgencyName:       changed(from.ManagedAgency, to.ManagedAgency),
	}
	if from.AdministrationAgency != to.AdministrationAgency {
		body.AdministrationAgencyName, body.AdministrationAgencyUrn = agencyNameOrURN(to.AdministrationAgency)
	}
	if from.ParallelOperations != to.ParallelOperations {
		body.ManagedOperation = &model.ManagedOperation{EnableParallelOperation: &to.ParallelOperations}
	}
	setEnum(&body.CallIdentity, set.Identity)
	_, err := call(ctx, c, api.UpdateStackSet, &model.UpdateStackSetRequest{StackSetName: set.Name, Body: body})
	return err
}

// DeleteStackSet deletes a stack set that is idle and has no instances.
func (c *Client) DeleteStackSet(ctx context.Context, set SetRef) error {
	request := &model.DeleteStackSetRequest{StackSetName: set.Name, StackSetId: optional(set.ID)}
	setEnum(&request.CallIdentity, set.Identity)
	_, err := call(ctx, c, api.DeleteStackSet, request)
	return err
}

// StackSetTemplate fetches the template that the set was last given, as text or as a zip.
func (c *Client) StackSetTemplate(ctx context.Context, set SetRef) ([]byte, error) {
	request := &model.ShowStackSetTemplateRequest{StackSetName: set.Name, StackSetId: optional(set.ID)}
	setEnum(&request.CallIdentity, set.Identity)
	return download(ctx, c, api.ShowStackSetTemplate, request,
		func(reply *model.ShowStackSetTemplateResponse) *string { return reply.Location })
}
