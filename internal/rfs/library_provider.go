package rfs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// ProviderDetails is what only a private provider's metadata has. Neither field can change.
type ProviderDetails struct {
	Agency string // name or URN
	Source string // set by RFS, for required_providers
}

// Providers is the library of private providers.
func (c *Client) Providers() Library[ProviderDetails] {
	return Library[ProviderDetails]{c, providerCalls{c}}
}

var (
	providerNamePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
	functionURNPattern  = regexp.MustCompile(`^urn:fss:([^:\s]+):[^:\s]+:function:[^:\s]+:\S+$`)
)

// ValidateProviderName checks the name of a private provider.
func ValidateProviderName(name string) error {
	if !providerNamePattern.MatchString(name) {
		return fmt.Errorf(
			"%q is not a valid provider name: use lower-case letters, digits and -, with no - at either end", name)
	}
	return nil
}

// FunctionRegion checks the form of a FunctionGraph function's URN, and returns the region that it names.
func FunctionRegion(urn string) (string, error) {
	match := functionURNPattern.FindStringSubmatch(urn)
	if match == nil {
		return "", fmt.Errorf(
			"%q is not the URN of a function, such as urn:fss:REGION:PROJECT_ID:function:default:NAME:latest", urn)
	}
	return match[1], nil
}

type providerCalls struct{ c *Client }

func (p providerCalls) Create(ctx context.Context, entry Entry[ProviderDetails], first Draft) (string, error) {
	agencyName, agencyURN := agencyNameOrURN(entry.Details.Agency)
	request := &model.CreatePrivateProviderRequest{Body: &model.CreatePrivateProviderRequestBody{
		ProviderName:        entry.Name,
		ProviderDescription: optional(entry.Description),
		ProviderAgencyName:  agencyName,
		ProviderAgencyUrn:   agencyURN,
		ProviderVersion:     optional(first.Number),
		VersionDescription:  optional(first.Description),
		FunctionGraphUrn:    optional(first.Body),
	}}
	return start(ctx, p.c, api.CreatePrivateProvider, request,
		func(reply *model.CreatePrivateProviderResponse) *string { return reply.ProviderId })
}

func (p providerCalls) Get(ctx context.Context, entry Ref) (Entry[ProviderDetails], error) {
	show := requiring(api.ShowPrivateProviderMetadata, func(reply *model.ShowPrivateProviderMetadataResponse) *string {
		return reply.ProviderId
	})
	request := &model.ShowPrivateProviderMetadataRequest{ProviderName: entry.Name, ProviderId: optional(entry.ID)}
	reply, err := call(ctx, p.c, show, request)
	r := value(reply)
	return providerFrom(model.PrivateProviderSummary{
		ProviderName: r.ProviderName, ProviderId: r.ProviderId, ProviderDescription: r.ProviderDescription,
		CreateTime: r.CreateTime, UpdateTime: r.UpdateTime,
		ProviderSource:     r.ProviderSource,
		ProviderAgencyName: r.ProviderAgencyName, ProviderAgencyUrn: r.ProviderAgencyUrn,
	}), err
}

func (p providerCalls) List(ctx context.Context) iter.Seq2[Entry[ProviderDetails], error] {
	return paged(providerFrom, func(marker *string) (*[]model.PrivateProviderSummary, *model.PageInfo, error) {
		reply, err := call(ctx, p.c, api.ListPrivateProviders, &model.ListPrivateProvidersRequest{Marker: marker})
		return value(reply).Providers, value(reply).PageInfo, err
	})
}

func providerFrom(wire model.PrivateProviderSummary) Entry[ProviderDetails] {
	return Entry[ProviderDetails]{
		Ref:         Ref{Name: wire.ProviderName, ID: value(wire.ProviderId)},
		Description: value(wire.ProviderDescription),
		Details: ProviderDetails{
			Agency: cmp.Or(value(wire.ProviderAgencyName), value(wire.ProviderAgencyUrn)),
			Source: value(wire.ProviderSource),
		},
		CreatedAt: timestamp(wire.CreateTime),
		UpdatedAt: timestamp(wire.UpdateTime),
	}
}

func (p providerCalls) Describe(ctx context.Context, entry Ref, description string) error {
	_, err := call(ctx, p.c, api.UpdatePrivateProviderMetadata, &model.UpdatePrivateProviderMetadataRequest{
		ProviderName: entry.Name,
		Body: &model.UpdatePrivateProviderMetadataRequestBody{
			ProviderId: optional(entry.ID), ProviderDescription: &description,
		},
	})
	return err
}

func (p providerCalls) Delete(ctx context.Context, entry Ref) error {
	request := &model.DeletePrivateProviderRequest{ProviderName: entry.Name, ProviderId: optional(entry.ID)}
	_, err := call(ctx, p.c, api.DeletePrivateProvider, request, idempotent)
	return err
}

func (p providerCalls) AddVersion(ctx context.Context, entry Ref, draft Draft) (string, error) {
	_, err := call(ctx, p.c, api.CreatePrivateProviderVersion, &model.CreatePrivateProviderVersionRequest{
		ProviderName: entry.Name,
		Body: &model.CreatePrivateProviderVersionRequestBody{
			ProviderId: optional(entry.ID), ProviderVersion: draft.Number,
			VersionDescription: optional(draft.Description), FunctionGraphUrn: draft.Body,
		},
	})
	return draft.Number, err
}

func (p providerCalls) Version(ctx context.Context, entry Ref, number string) (Version, error) {
	show := requiring(api.ShowPrivateProviderVersionMetadata,
		func(reply *model.ShowPrivateProviderVersionMetadataResponse) *string { return reply.ProviderVersion })
	request := &model.ShowPrivateProviderVersionMetadataRequest{
		ProviderName: entry.Name, ProviderId: optional(entry.ID), ProviderVersion: number,
	}
	reply, err := call(ctx, p.c, show, request)
	r := value(reply)
	version := providerVersionFrom(model.PrivateProviderVersionSummary{
		ProviderVersion: r.ProviderVersion, VersionDescription: r.VersionDescription,
		FunctionGraphUrn: r.FunctionGraphUrn, CreateTime: r.CreateTime,
	})
	version.Source = value(r.ProviderSource)
	return version, err
}

func (p providerCalls) Versions(ctx context.Context, entry Ref) iter.Seq2[Version, error] {
	fetch := func(marker *string) (*[]model.PrivateProviderVersionSummary, *model.PageInfo, error) {
		request := &model.ListPrivateProviderVersionsRequest{
			ProviderName: entry.Name, ProviderId: optional(entry.ID), Marker: marker,
		}
		reply, err := call(ctx, p.c, api.ListPrivateProviderVersions, request)
		return value(reply).Versions, value(reply).PageInfo, err
	}
	return paged(providerVersionFrom, fetch)
}

func providerVersionFrom(wire model.PrivateProviderVersionSummary) Version {
	return Version{
		Number:      value(wire.ProviderVersion),
		Description: value(wire.VersionDescription),
		CreatedAt:   timestamp(wire.CreateTime),
		FunctionURN: value(wire.FunctionGraphUrn),
	}
}

func (p providerCalls) Content(ctx context.Context, entry Ref, number string) ([]byte, error) {
	version, err := p.Version(ctx, entry, number)
	return []byte(version.FunctionURN), err
}

func (p providerCalls) DeleteVersion(ctx context.Context, entry Ref, number string) error {
	request := &model.DeletePrivateProviderVersionRequest{
		ProviderName: entry.Name, ProviderId: optional(entry.ID), ProviderVersion: number,
	}
	_, err := call(ctx, p.c, api.DeletePrivateProviderVersion, request, idempotent)
	return err
}
