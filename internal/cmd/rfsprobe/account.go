package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// signIn takes keys from the HW_ variables and from nowhere else, and has IAM confirm whose they are.
func signIn(
	ctx context.Context, account string, getenv func(string) string, options []cloud.Option,
) (*cloud.Session, error) {
	environment := map[string]string{}
	for _, name := range []string{"HW_ACCESS_KEY", "HW_SECRET_KEY", "HW_REGION_NAME"} {
		if environment[name] = strings.TrimSpace(getenv(name)); environment[name] == "" {
			return nil, fmt.Errorf("%s is not set. Give HW_ACCESS_KEY, HW_SECRET_KEY and HW_REGION_NAME: "+
				"no profile, token, agency or instance metadata is used", name)
		}
	}
	if account == "" {
		return nil, errors.New("objects are about to be made and deleted in an account. " +
			"Confirm which, by giving its id as -account")
	}
	// HW_DOMAIN_ID is not among these, since it would be believed in place of IAM.
	for _, name := range []string{
		"HW_SECURITY_TOKEN", "HW_PROJECT_ID", "HW_PROJECT_NAME", "HW_CLOUD", "HW_AUTH_URL", "OS_CACERT",
		"HW_RFS_ENDPOINT", "HW_IAM_ENDPOINT", "HW_STS_ENDPOINT",
	} {
		environment[name] = getenv(name)
	}
	options = append(options, cloud.WithEnvironment(environment))
	session, err := cloud.NewSession(cloud.Settings{UserAgent: "rfsprobe"}, options...)
	if err != nil {
		return nil, err
	}
	switch owner, err := session.DomainID(ctx); {
	case err != nil:
		return nil, err
	case owner != account:
		return nil, errors.New("the keys belong to another account than -account names, so nothing was made")
	}
	_, err = session.ProjectID(ctx, session.Region())
	return session, err
}
