package rfs

import (
	"cmp"
	"context"
	"iter"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// HookDetails say what a hook enforces, and how.
type HookDetails struct {
	DefaultVersion string // the one that is enforced; a new hook's is its first
	TargetStacks   string // TargetAllStacks or TargetNoStacks
	FailureMode    string // FailOnRefusal or WarnOnRefusal
}

// The values in HookDetails.
const (
	TargetAllStacks = "ALL"
	TargetNoStacks  = "NONE"
	FailOnRefusal   = "FAIL"
	WarnOnRefusal   = "WARN"
)

// Hooks is the library of private hooks.
func (c *Client) Hooks() Library[HookDetails] {
	return Library[HookDetails]{c, hookCalls{c}}
}

// ConfigureHook sets all the details of a hook in one step, so that no policy is ever enforced in another's mode.
func (c *Client) ConfigureHook(ctx context.Context, hook Ref, details HookDetails) error {
	_, err := call(ctx, c, api.UpdatePrivateHookMetadata, &model.UpdatePrivateHookMetadataRequest{
		HookName: hook.Name,
		Body: &model.UpdatePrivateHookMetadataRequestBody{
			HookId: optional(hook.ID), DefaultVersion: &details.DefaultVersion, Configuration: details.configuration(),
		},
	})
	return c.Hooks().detectOtherID(ctx, hook, err)
}

// configuration holds both fields, because RFS does not document whether it merges a partial one.
func (d HookDetails) configuration() *model.ConfigurationPrimitiveTypeHolderConfiguration {
	targets := model.GetConfigurationPrimitiveTypeHolderConfigurationTargetStacksEnum()
	modes := model.GetConfigurationPrimitiveTypeHolderConfigurationFailureModeEnum()
	configuration := &model.ConfigurationPrimitiveTypeHolderConfiguration{
		TargetStacks: &targets.NONE, FailureMode: &modes.WARN,
	}
	if d.TargetStacks == TargetAllStacks {
		configuration.TargetStacks = &targets.ALL
	}
	if d.FailureMode == FailOnRefusal {
		configuration.FailureMode = &modes.FAIL
	}
	return configuration
}

type hookCalls struct{ c *Client }

func (h hookCalls) Create(ctx context.Context, entry Entry[HookDetails], first Draft) (string, error) {
	request := &model.CreatePrivateHookRequest{Body: &model.CreatePrivateHookRequestBody{
		HookName:               entry.Name,
		HookDescription:        optional(entry.Description),
		Configuration:          entry.Details.configuration(),
		HookVersion:            first.Number,
		HookVersionDescription: optional(first.Description),
		PolicyBody:             optional(first.Body),
		PolicyUri:              optional(first.URI),
	}}
	return start(ctx, h.c, api.CreatePrivateHook, request,
		func(reply *model.CreatePrivateHookResponse) *string { return reply.HookId })
}

func (h hookCalls) Get(ctx context.Context, entry Ref) (Entry[HookDetails], error) {
	show := requiring(api.ShowPrivateHookMetadata, func(reply *model.ShowPrivateHookMetadataResponse) *string {
		return reply.HookId
	})
	request := &model.ShowPrivateHookMetadataRequest{HookName: entry.Name, HookId: optional(entry.ID)}
	reply, err := call(ctx, h.c, show, request)
	r := value(reply)
	return hookFrom(model.PrivateHookSummary{
		HookName: r.HookName, HookId: r.HookId, HookDescription: r.HookDescription,
		CreateTime: r.CreateTime, UpdateTime: r.UpdateTime,
		DefaultVersion: r.DefaultVersion, Configuration: r.Configuration,
	}), err
}

func (h hookCalls) List(ctx context.Context) iter.Seq2[Entry[HookDetails], error] {
	return paged(hookFrom, func(marker *string) (*[]model.PrivateHookSummary, *model.PageInfo, error) {
		reply, err := call(ctx, h.c, api.ListPrivateHooks, &model.ListPrivateHooksRequest{Marker: marker})
		return value(reply).Hooks, value(reply).PageInfo, err
	})
}

func hookFrom(wire model.PrivateHookSummary) Entry[HookDetails] {
	configuration := value(wire.Configuration)
	return Entry[HookDetails]{
		Ref:         Ref{Name: wire.HookName, ID: value(wire.HookId)},
		Description: value(wire.HookDescription),
		Details: HookDetails{
			DefaultVersion: value(wire.DefaultVersion),
			TargetStacks:   cmp.Or(enum(configuration.TargetStacks), TargetNoStacks),
			FailureMode:    cmp.Or(enum(configuration.FailureMode), WarnOnRefusal),
		},
		CreatedAt: timestamp(wire.CreateTime),
		UpdatedAt: timestamp(wire.UpdateTime),
	}
}

func (h hookCalls) Describe(ctx context.Context, entry Ref, description string) error {
	_, err := call(ctx, h.c, api.UpdatePrivateHookMetadata, &model.UpdatePrivateHookMetadataRequest{
		HookName: entry.Name,
		Body: &model.UpdatePrivateHookMetadataRequestBody{
			HookId: optional(entry.ID), HookDescription: &description,
		},
	})
	return err
}

func (h hookCalls) Delete(ctx context.Context, entry Ref) error {
	request := &model.DeletePrivateHookRequest{HookName: entry.Name, HookId: optional(entry.ID)}
	_, err := call(ctx, h.c, api.DeletePrivateHook, request, idempotent)
	return err
}

func (h hookCalls) AddVersion(ctx context.Context, entry Ref, draft Draft) (string, error) {
	_, err := call(ctx, h.c, api.CreatePrivateHookVersion, &model.CreatePrivateHookVersionRequest{
		HookName: entry.Name,
		Body: &model.CreatePrivateHookVersionRequestBody{
			HookId: optional(entry.ID), HookVersion: draft.Number, HookVersionDescription: optional(draft.Description),
			PolicyBody: optional(draft.Body), PolicyUri: optional(draft.URI),
		},
	})
	return draft.Number, err
}

func (h hookCalls) Version(ctx context.Context, entry Ref, number string) (Version, error) {
	show := requiring(api.ShowPrivateHookVersionMetadata,
		func(reply *model.ShowPrivateHookVersionMetadataResponse) *string { return &reply.HookVersion })
	request := &model.ShowPrivateHookVersionMetadataRequest{
		HookName: entry.Name, HookId: optional(entry.ID), HookVersion: number,
	}
	reply, err := call(ctx, h.c, show, request)
	r := value(reply)
	return hookVersionFrom(model.PrivateHookVersionSummary{
		HookVersion: r.HookVersion, HookVersionDescription: r.HookVersionDescription, CreateTime: r.CreateTime,
	}), err
}

func (h hookCalls) Versions(ctx context.Context, entry Ref) iter.Seq2[Version, error] {
	return paged(hookVersionFrom, func(marker *string) (*[]model.PrivateHookVersionSummary, *model.PageInfo, error) {
		request := &model.ListPrivateHookVersionsRequest{
			HookName: entry.Name, HookId: optional(entry.ID), Marker: marker,
		}
		reply, err := call(ctx, h.c, api.ListPrivateHookVersions, request)
		return value(reply).Versions, value(reply).PageInfo, err
	})
}

func hookVersionFrom(wire model.PrivateHookVersionSummary) Version {
	return Version{
		Number:      wire.HookVersion,
		Description: value(wire.HookVersionDescription),
		CreatedAt:   timestamp(wire.CreateTime),
	}
}

func (h hookCalls) Content(ctx context.Context, entry Ref, number string) ([]byte, error) {
	request := &model.ShowPrivateHookVersionPolicyRequest{
		HookName: entry.Name, HookId: optional(entry.ID), HookVersion: number,
	}
	return download(ctx, h.c, api.ShowPrivateHookVersionPolicy, request,
		func(reply *model.ShowPrivateHookVersionPolicyResponse) *string { return reply.Location })
}

func (h hookCalls) DeleteVersion(ctx context.Context, entry Ref, number string) error {
	request := &model.DeletePrivateHookVersionRequest{
		HookName: entry.Name, HookId: optional(entry.ID), HookVersion: number,
	}
	_, err := call(ctx, h.c, api.DeletePrivateHookVersion, request, idempotent)
	return err
}
