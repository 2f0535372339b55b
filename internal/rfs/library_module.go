package rfs

import (
	"context"
	"iter"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// ModuleDetails is empty: a module's metadata is only what every entry has.
type ModuleDetails struct{}

// Modules is the library of private modules.
func (c *Client) Modules() Library[ModuleDetails] {
	return Library[ModuleDetails]{c, moduleCalls{c}}
}

type moduleCalls struct{ c *Client }

func (m moduleCalls) Create(ctx context.Context, entry Entry[ModuleDetails], first Draft) (string, error) {
	request := &model.CreatePrivateModuleRequest{Body: &model.CreatePrivateModuleRequestBody{
		ModuleName:         entry.Name,
		ModuleDescription:  optional(entry.Description),
		ModuleVersion:      optional(first.Number),
		VersionDescription: optional(first.Description),
		ModuleUri:          optional(first.URI),
	}}
	return start(ctx, m.c, api.CreatePrivateModule, request,
		func(reply *model.CreatePrivateModuleResponse) *string { return reply.ModuleId })
}

func (m moduleCalls) Get(ctx context.Context, entry Ref) (Entry[ModuleDetails], error) {
	show := requiring(api.ShowPrivateModuleMetadata, func(reply *model.ShowPrivateModuleMetadataResponse) *string {
		return reply.ModuleId
	})
	request := &model.ShowPrivateModuleMetadataRequest{ModuleName: entry.Name, ModuleId: optional(entry.ID)}
	reply, err := call(ctx, m.c, show, request)
	r := value(reply)
	return moduleFrom(model.PrivateModuleSummary{
		ModuleName: r.ModuleName, ModuleId: r.ModuleId, ModuleDescription: r.ModuleDescription,
		CreateTime: r.CreateTime, UpdateTime: r.UpdateTime,
	}), err
}

func (m moduleCalls) List(ctx context.Context) iter.Seq2[Entry[ModuleDetails], error] {
	return paged(moduleFrom, func(marker *string) (*[]model.PrivateModuleSummary, *model.PageInfo, error) {
		reply, err := call(ctx, m.c, api.ListPrivateModules, &model.ListPrivateModulesRequest{Marker: marker})
		return value(reply).Modules, value(reply).PageInfo, err
	})
}

func moduleFrom(wire model.PrivateModuleSummary) Entry[ModuleDetails] {
	return Entry[ModuleDetails]{
		Ref:         Ref{Name: wire.ModuleName, ID: value(wire.ModuleId)},
		Description: value(wire.ModuleDescription),
		CreatedAt:   timestamp(wire.CreateTime),
		UpdatedAt:   timestamp(wire.UpdateTime),
	}
}

func (m moduleCalls) Describe(ctx context.Context, entry Ref, description string) error {
	_, err := call(ctx, m.c, api.UpdatePrivateModuleMetadata, &model.UpdatePrivateModuleMetadataRequest{
		ModuleName: entry.Name,
		Body: &model.UpdatePrivateModuleMetadataRequestBody{
			ModuleId: optional(entry.ID), ModuleDescription: &description,
		},
	})
	return err
}

func (m moduleCalls) Delete(ctx context.Context, entry Ref) error {
	request := &model.DeletePrivateModuleRequest{ModuleName: entry.Name, ModuleId: optional(entry.ID)}
	_, err := call(ctx, m.c, api.DeletePrivateModule, request, idempotent)
	return err
}

func (m moduleCalls) AddVersion(ctx context.Context, entry Ref, draft Draft) (string, error) {
	_, err := call(ctx, m.c, api.CreatePrivateModuleVersion, &model.CreatePrivateModuleVersionRequest{
		ModuleName: entry.Name,
		Body: &model.CreatePrivateModuleVersionRequestBody{
			ModuleId: optional(entry.ID), ModuleVersion: draft.Number, VersionDescription: optional(draft.Description),
			ModuleUri: draft.URI,
		},
	})
	return draft.Number, err
}

func (m moduleCalls) Version(ctx context.Context, entry Ref, number string) (Version, error) {
	show := requiring(api.ShowPrivateModuleVersionMetadata,
		func(reply *model.ShowPrivateModuleVersionMetadataResponse) *string { return reply.ModuleVersion })
	request := &model.ShowPrivateModuleVersionMetadataRequest{
		ModuleName: entry.Name, ModuleId: optional(entry.ID), ModuleVersion: number,
	}
	reply, err := call(ctx, m.c, show, request)
	r := value(reply)
	version := moduleVersionFrom(model.PrivateModuleVersionSummary{
		ModuleVersion: r.ModuleVersion, VersionDescription: r.VersionDescription, CreateTime: r.CreateTime,
	})
	version.Source = value(r.ModuleSource)
	return version, err
}

func (m moduleCalls) Versions(ctx context.Context, entry Ref) iter.Seq2[Version, error] {
	fetch := func(marker *string) (*[]model.PrivateModuleVersionSummary, *model.PageInfo, error) {
		request := &model.ListPrivateModuleVersionsRequest{
			ModuleName: entry.Name, ModuleId: optional(entry.ID), Marker: marker,
		}
		reply, err := call(ctx, m.c, api.ListPrivateModuleVersions, request)
		return value(reply).Versions, value(reply).PageInfo, err
	}
	return paged(moduleVersionFrom, fetch)
}

func moduleVersionFrom(wire model.PrivateModuleVersionSummary) Version {
	return Version{
		Number:      value(wire.ModuleVersion),
		Description: value(wire.VersionDescription),
		CreatedAt:   timestamp(wire.CreateTime),
	}
}

func (m moduleCalls) Content(ctx context.Context, entry Ref, number string) ([]byte, error) {
	request := &model.ShowPrivateModuleVersionContentRequest{
		ModuleName: entry.Name, ModuleId: optional(entry.ID), ModuleVersion: number,
	}
	return download(ctx, m.c, api.ShowPrivateModuleVersionContent, request,
		func(reply *model.ShowPrivateModuleVersionContentResponse) *string { return reply.Location })
}

func (m moduleCalls) DeleteVersion(ctx context.Context, entry Ref, number string) error {
	request := &model.DeletePrivateModuleVersionRequest{
		ModuleName: entry.Name, ModuleId: optional(entry.ID), ModuleVersion: number,
	}
	_, err := call(ctx, m.c, api.DeletePrivateModuleVersion, request, idempotent)
	return err
}
