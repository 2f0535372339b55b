package cloud

import (
	"context"
	"fmt"
	"net/http"
)

// ProjectID gives the project that the session works in within a region.
func (s *Session) ProjectID(ctx context.Context, region string) (string, error) {
	if region == s.settings.Region && s.settings.ProjectID != "" {
		return s.settings.ProjectID, nil
	}
	return s.projects.get(ctx, region, func() (string, error) {
		if err := ValidateRegion(region); err != nil {
			return "", err
		}
		var reply struct{ Projects []struct{ ID, Name string } }
		req := jsonRequest{method: http.MethodGet, path: "/v3/projects", query: map[string]string{"name": region}}
		if _, err := s.doJSON(ctx, identityCall(IAM, "KeystoneListProjects", region), req, &reply); err != nil {
			return "", fmt.Errorf("finding the project of region %s: %w", region, err)
		}
		for _, project := range reply.Projects {
			if project.Name == region && project.ID != "" {
				return project.ID, nil
			}
		}
		return "", fmt.Errorf("the account has no project in region %q: correct region, enable that region for the account, or set project_id", region)
	})
}

// DomainID gives the account that the session works in.
func (s *Session) DomainID(ctx context.Context) (string, error) {
	if s.settings.DomainID != "" {
		return s.settings.DomainID, nil
	}
	return s.account.get(ctx, struct{}{}, func() (string, error) {
		var listed struct{ Domains []struct{ ID string } }
		req := jsonRequest{method: http.MethodGet, path: "/v3/auth/domains"}
		if _, err := s.doJSON(ctx, identityCall(IAM, "KeystoneListAuthDomains", s.Region()), req, &listed); err != nil {
			return "", fmt.Errorf("finding the account's id, as domain_id is not set: %w", err)
		}
		if len(listed.Domains) > 0 {
			return listed.Domains[0].ID, nil
		}
		// IAM lists nothing for an identity that STS issued.
		var caller struct {
			AccountID string `json:"account_id"`
		}
		req = jsonRequest{method: http.MethodGet, path: "/v5/caller-identity"}
		if _, err := s.doJSON(ctx, identityCall(STS, "GetCallerIdentity", s.Region()), req, &caller); err != nil {
			return "", fmt.Errorf("finding the account's id, as domain_id is not set: %w", err)
		}
		return caller.AccountID, nil
	})
}

// identityCall describes a call to IAM or STS. None of those made here changes anything.
func identityCall(service Service, operation, region string) Call {
	return Call{Operation: operation, Service: service, Region: region, Repeat: Harmless, Meaning: deniedIfForbidden}
}

// deniedIfForbidden is the Meaning for services whose 403 is always about rights.
func deniedIfForbidden(status int, _ string) []error {
	if status == http.StatusForbidden {
		return []error{ErrDenied}
	}
	return nil
}
