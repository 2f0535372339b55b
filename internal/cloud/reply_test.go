package cloud_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func answering(body string) transportFunc {
	return serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
}

func TestARefusalThatQuotesTheRequestShowsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "gQpjbi1ub3J0aC00iG7eyJhY2Nlc3Mi"
	quoting := serve(func(w http.ResponseWriter, req *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = fmt.Fprintf(w, `{"error_code": "APIGW.0301", "error_msg": "bad signature over token:%s|"}`,
			req.Header.Get("X-Security-Token")+req.Header.Get("X-Auth-Token"))
	})
	for _, settings := range []cloud.Settings{
		withKeys(cloud.Settings{SecurityToken: secret}), {Region: rfsmock.Region, Token: secret},
	} {
		_, err := newSession(t, quoting, settings, nil).ProjectID(t.Context(), rfsmock.Region)
		wantError(t, err, "token:(hidden)|")
		if strings.Contains(err.Error(), secret) {
			t.Error(err)
		}
	}
}

func TestAnEmptyReplyNamesNoAccount(t *testing.T) {
	t.Parallel()
	_, err := newSession(t, answering("{}"), withKeys(cloud.Settings{}), nil).DomainID(t.Context())
	wantError(t, err, "set domain_id")
	session := newSession(t, answering("{}"), withKeys(cloud.Settings{DomainID: "a"}), nil)
	_, err = session.Organization().ManagementAccount(t.Context())
	wantError(t, err, "no management account")
}

func TestAListingOfAccountsThatGoesRoundInCirclesEnds(t *testing.T) {
	t.Parallel()
	endless := answering(`{"entities": [{"id": "a", "type": "account"}], "page_info": {"next_marker": "again"}}`)
	session := newSession(t, endless, withKeys(cloud.Settings{DomainID: "a"}), nil)
	_, err := session.Organization().Accounts(t.Context(), "ou-1")
	wantError(t, err, "does not end")
}
