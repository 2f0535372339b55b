package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
)

// ProjectID gives the project that the session works in within a region.
func (s *Session) ProjectID(ctx context.Context, region string) (string, error) {
	name := region
	if region == s.settings.Region {
		if s.settings.ProjectID != "" {
			return s.settings.ProjectID, nil
		}
		name = cmp.Or(s.settings.projectName, region)
	}
	return s.projects.Get(ctx, region, func() (string, error) {
		if err := ValidateRegion(region); err != nil {
			return "", err
		}
		operation := "KeystoneListProjects"
		req := jsonRequest{method: http.MethodGet, path: "/v3/projects", query: map[string]string{"name": name}}
		if s.caller.usesToken { // which is scoped to a project, and may only ask about itself
			operation = "KeystoneListAuthProjects"
			req = jsonRequest{method: http.MethodGet, path: "/v3/auth/projects"}
		}
		var reply struct{ Projects []struct{ ID, Name string } }
		call := s.identityCall(IAM, operation, s.caller.identity)
		call.Region = region
		if _, err := s.doJSON(ctx, call, req, &reply); err != nil {
			return "", fmt.Errorf("finding the project of region %s: %w", region, err)
		}
		for _, project := range reply.Projects {
			if project.Name == name && project.ID != "" {
				return project.ID, nil
			}
		}
		return "", fmt.Errorf("the account has no project named %q: correct region, "+
			"enable that region for the account, or set project_id", name)
	})
}

// DomainID gives the account that the session works in, which is that of the last agency if any is assumed.
func (s *Session) DomainID(ctx context.Context) (string, error) {
	return s.account.Get(ctx, struct{}{}, func() (string, error) { return s.domainOf(ctx, s.caller) })
}

func (s *Session) domainOf(ctx context.Context, who principal) (string, error) {
	if who.domainID != "" {
		return who.domainID, nil
	}
	var reply struct {
		Domains   []struct{ ID string }
		AccountID string `json:"account_id"`
	}
	ask := func(service Service, operation, path string) error {
		req := jsonRequest{method: http.MethodGet, path: path}
		_, err := s.doJSON(ctx, s.identityCall(service, operation, who.identity), req, &reply)
		if err != nil {
			return fmt.Errorf("finding the account's id: %w", err)
		}
		return nil
	}
	if err := ask(IAM, "KeystoneListAuthDomains", "/v3/auth/domains"); err != nil {
		return "", err
	}
	if len(reply.Domains) > 0 {
		return reply.Domains[0].ID, nil
	}
	// IAM lists nothing for an identity that STS issued.
	if err := ask(STS, "GetCallerIdentity", "/v5/caller-identity"); err != nil {
		return "", err
	}
	if reply.AccountID == "" {
		return "", errors.New("neither IAM nor STS names the account: set domain_id")
	}
	return reply.AccountID, nil
}

// identityCall describes a call to IAM or STS. None of those made here changes anything.
func (s *Session) identityCall(service Service, operation string, as identity) Call {
	return Call{
		Operation:   operation,
		Service:     service,
		Region:      s.Region(),
		Idempotence: Idempotent,
		Meaning:     deniedIfForbidden,
		as:          as,
	}
}

// deniedIfForbidden is the Meaning for services whose 403 is always about rights.
func deniedIfForbidden(status int, _ string) []error {
	if status == http.StatusForbidden {
		return []error{ErrDenied}
	}
	return nil
}
