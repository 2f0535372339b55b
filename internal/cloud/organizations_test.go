package cloud_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestOrganizationsIsCalledWithKeysByTheHolderOfAToken(t *testing.T) {
	t.Parallel()
	for _, readings := range []rfsmock.Readings{{}, {OrganizationsTakesTokens: true}} {
		mock := newMock(t, rfsmock.Config{Readings: readings})
		mock.AddCredential(rfsmock.Credential{Token: "an-iam-token"})
		session := newSession(t, mock, cloud.Settings{Region: rfsmock.Region, Token: "an-iam-token"}, nil)
		if root, err := session.Organization().Root(t.Context()); root != rfsmock.RootID {
			t.Errorf("%s: the root is %q: %v", &readings, root, err)
		}
	}
}

func TestOrganizationsInEurope(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		root := func(readings rfsmock.Readings, endpoint string) error {
			settings := withKeys(cloud.Settings{Endpoints: map[string]string{"organizations": endpoint}})
			settings.Region = "eu-west-101"
			session := newSession(t, newMock(t, rfsmock.Config{Readings: readings}), settings, nil)
			_, err := session.Organization().Root(t.Context())
			return err
		}
		global := rfsmock.Readings{OrganizationsGlobalInEurope: true}
		wantError(t, root(global, ""), "organizations.eu-west-101.myhuaweicloud.eu", "endpoints.organizations")
		err := errors.Join(root(rfsmock.Readings{}, ""), root(global, "organizations.myhuaweicloud.eu"))
		if err != nil {
			t.Error(err)
		}
	})
}
