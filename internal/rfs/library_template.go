package rfs

import (
	"context"
	"iter"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// FirstTemplateVersion is the version that a template is created with.
const FirstTemplateVersion = "V1"

// TemplateDetails is what only a template's metadata has.
type TemplateDetails struct {
	LatestVersion string // only listings give it
}

// Templates is the library of templates.
func (c *Client) Templates() Library[TemplateDetails] {
	return Library[TemplateDetails]{c, templateCalls{c}}
}

type templateCalls struct{ c *Client }

func (t templateCalls) Create(ctx context.Context, entry Entry[TemplateDetails], first Draft) (string, error) {
	return start(ctx, t.c, api.CreateTemplate, &model.CreateTemplateRequest{Body: &model.CreateTemplateRequestBody{
		TemplateName:        entry.Name,
		TemplateDescription: optional(entry.Description),
		VersionDescription:  optional(first.Description),
		TemplateBody:        optional(first.Body),
		TemplateUri:         optional(first.URI),
	}}, func(reply *model.CreateTemplateResponse) *string { return reply.TemplateId })
}

func (t templateCalls) Get(ctx context.Context, entry Ref) (Entry[TemplateDetails], error) {
	show := requiring(api.ShowTemplateMetadata, func(reply *model.ShowTemplateMetadataResponse) *string {
		return &reply.TemplateId
	})
	request := &model.ShowTemplateMetadataRequest{TemplateName: entry.Name, TemplateId: optional(entry.ID)}
	reply, err := call(ctx, t.c, show, request)
	r := value(reply)
	return templateFrom(model.Template{
		TemplateName: r.TemplateName, TemplateId: r.TemplateId, TemplateDescription: r.TemplateDescription,
		CreateTime: r.CreateTime, UpdateTime: r.UpdateTime,
	}), err
}

func (t templateCalls) List(ctx context.Context) iter.Seq2[Entry[TemplateDetails], error] {
	return paged(templateFrom, func(marker *string) (*[]model.Template, *model.PageInfo, error) {
		reply, err := call(ctx, t.c, api.ListTemplates, &model.ListTemplatesRequest{Marker: marker})
		return value(reply).Templates, value(reply).PageInfo, err
	})
}

func templateFrom(wire model.Template) Entry[TemplateDetails] {
	return Entry[TemplateDetails]{
		Ref:         Ref{Name: wire.TemplateName, ID: wire.TemplateId},
		Description: value(wire.TemplateDescription),
		Details:     TemplateDetails{LatestVersion: wire.LatestVersionId},
		CreatedAt:   timestamp(&wire.CreateTime),
		UpdatedAt:   timestamp(&wire.UpdateTime),
	}
}

func (t templateCalls) Describe(ctx context.Context, entry Ref, description string) error {
	_, err := call(ctx, t.c, api.UpdateTemplateMetadata, &model.UpdateTemplateMetadataRequest{
		TemplateName: entry.Name,
		Body: &model.UpdateTemplateMetadataRequestBody{
			TemplateId: optional(entry.ID), TemplateDescription: &description,
		},
	})
	return err
}

func (t templateCalls) Delete(ctx context.Context, entry Ref) error {
	request := &model.DeleteTemplateRequest{TemplateName: entry.Name, TemplateId: optional(entry.ID)}
	_, err := call(ctx, t.c, api.DeleteTemplate, request, idempotent)
	return err
}

func (t templateCalls) AddVersion(ctx context.Context, entry Ref, draft Draft) (string, error) {
	return start(ctx, t.c, api.CreateTemplateVersion, &model.CreateTemplateVersionRequest{
		TemplateName: entry.Name,
		TemplateId:   optional(entry.ID),
		Body: &model.CreateTemplateVersionRequestBody{
			VersionDescription: optional(draft.Description), TemplateBody: optional(draft.Body),
			TemplateUri: optional(draft.URI),
		},
	}, func(reply *model.CreateTemplateVersionResponse) *string { return reply.VersionId })
}

func (t templateCalls) Version(ctx context.Context, entry Ref, number string) (Version, error) {
	show := requiring(api.ShowTemplateVersionMetadata, func(reply *model.ShowTemplateVersionMetadataResponse) *string {
		return &reply.TemplateName
	})
	request := &model.ShowTemplateVersionMetadataRequest{
		TemplateName: entry.Name, TemplateId: optional(entry.ID), VersionId: number,
	}
	reply, err := call(ctx, t.c, show, request)
	r := value(reply)
	return templateVersionFrom(model.TemplateVersion{
		VersionId: number, VersionDescription: r.VersionDescription, CreateTime: r.CreateTime,
	}), err
}

func (t templateCalls) Versions(ctx context.Context, entry Ref) iter.Seq2[Version, error] {
	return paged(templateVersionFrom, func(marker *string) (*[]model.TemplateVersion, *model.PageInfo, error) {
		request := &model.ListTemplateVersionsRequest{
			TemplateName: entry.Name, TemplateId: optional(entry.ID), Marker: marker,
		}
		reply, err := call(ctx, t.c, api.ListTemplateVersions, request)
		return value(reply).Versions, value(reply).PageInfo, err
	})
}

func templateVersionFrom(wire model.TemplateVersion) Version {
	return Version{
		Number: wire.VersionId, Description: value(wire.VersionDescription), CreatedAt: timestamp(&wire.CreateTime),
	}
}

func (t templateCalls) Content(ctx context.Context, entry Ref, number string) ([]byte, error) {
	request := &model.ShowTemplateVersionContentRequest{
		TemplateName: entry.Name, TemplateId: optional(entry.ID), VersionId: number,
	}
	return download(ctx, t.c, api.ShowTemplateVersionContent, request,
		func(reply *model.ShowTemplateVersionContentResponse) *string { return reply.Location })
}

func (t templateCalls) DeleteVersion(ctx context.Context, entry Ref, number string) error {
	// This is not idempotent: the number of the newest version may go to the next one that is made.
	request := &model.DeleteTemplateVersionRequest{
		TemplateName: entry.Name, TemplateId: optional(entry.ID), VersionId: number,
	}
	_, err := call(ctx, t.c, api.DeleteTemplateVersion, request)
	return err
}
