package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Organization reads the organization that the session's account manages, or administers by
// delegation. It remembers what it has read, so make a new one for a fresh view.
type Organization struct {
	session    *Session
	children   Memo[string, []entity] // by the id of their parent
	management Memo[struct{}, string]
}

type entity struct{ ID, Type string }

// Organization returns a fresh view of the session's organization.
func (s *Session) Organization() *Organization { return &Organization{session: s} }

// Root gives the id of the unit that holds every other.
func (o *Organization) Root(ctx context.Context) (string, error) {
	var reply struct{ Roots []entity }
	if err := o.get(ctx, "ListRoots", "/roots", nil, &reply); err != nil {
		return "", fmt.Errorf("finding the root of the organization: %w", err)
	}
	if len(reply.Roots) == 0 {
		return "", errors.New("the organization has no root")
	}
	return reply.Roots[0].ID, nil
}

// ManagementAccount gives the id of the account that owns the organization.
func (o *Organization) ManagementAccount(ctx context.Context) (string, error) {
	return o.management.Get(ctx, struct{}{}, func() (string, error) {
		var reply struct {
			Organization struct {
				ManagementAccountID string `json:"management_account_id"`
			}
		}
		if err := o.get(ctx, "ShowOrganization", "", nil, &reply); err != nil {
			return "", fmt.Errorf("finding the management account: %w", err)
		}
		if reply.Organization.ManagementAccountID == "" {
			return "", errors.New("the organization has no management account")
		}
		return reply.Organization.ManagementAccountID, nil
	})
}

// Accounts lists the ids of the accounts in a unit and in all units below it.
func (o *Organization) Accounts(ctx context.Context, unit string) ([]string, error) {
	children, err := o.children.Get(ctx, unit, func() ([]entity, error) { return o.listChildren(ctx, unit) })
	if err != nil {
		return nil, fmt.Errorf("listing the organizational unit %s: %w", unit, err)
	}
	var accounts []string
	for _, child := range children {
		switch child.Type {
		case "account":
			accounts = append(accounts, child.ID)
		case "organizational_unit":
			below, err := o.Accounts(ctx, child.ID)
			if err != nil {
				return nil, err
			}
			accounts = append(accounts, below...)
		}
	}
	return accounts, nil
}

func (o *Organization) listChildren(ctx context.Context, unit string) ([]entity, error) {
	var children []entity
	query := map[string]string{"parent_id": unit}
	for seen := map[string]bool{}; !seen[query["marker"]]; {
		seen[query["marker"]] = true
		var reply struct {
			Entities []entity
			PageInfo struct {
				NextMarker string `json:"next_marker"`
			} `json:"page_info"`
		}
		if err := o.get(ctx, "ListEntities", "/entities", query, &reply); err != nil {
			return nil, err
		}
		children = append(children, reply.Entities...)
		if reply.PageInfo.NextMarker == "" {
			return children, nil
		}
		query["marker"] = reply.PageInfo.NextMarker
	}
	return nil, fmt.Errorf("the listing does not end: the page marker %q came twice", query["marker"])
}

func (o *Organization) get(ctx context.Context, operation, path string, query map[string]string, reply any) error {
	call := Call{Operation: operation, Service: Organizations, Region: o.session.Region(), Meaning: deniedIfForbidden}
	call.as = o.session.keys
	req := jsonRequest{method: http.MethodGet, path: "/v1/organizations" + path, query: query}
	_, err := o.session.doJSON(ctx, call, req, reply)
	return err
}
