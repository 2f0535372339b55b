package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// OIDC signs in with an ID token from an identity provider that IAM trusts.
type OIDC struct {
	IdentityProvider     string
	IDToken, IDTokenFile string
	Agency               Agency // to assume afterwards, if any
}

// federated trades an ID token for an IAM token, and that for keys.
func (s *Session) federated(oidc OIDC) (identity, error) {
	oidc.IdentityProvider = cmp.Or(oidc.IdentityProvider, s.env.first("HW_ASSUME_ROLE_IDP_ID"))
	if oidc.IDToken == "" && oidc.IDTokenFile == "" {
		oidc.IDToken = s.env.first("HW_ASSUME_ROLE_ID_TOKEN")
		oidc.IDTokenFile = s.env.first("HW_ASSUME_ROLE_ID_TOKEN_FILE")
	}
	switch {
	case oidc.IdentityProvider == "":
		return nil, errors.New("assume_role_with_oidc: set idp_id, or HW_ASSUME_ROLE_IDP_ID")
	case (oidc.IDToken == "") == (oidc.IDTokenFile == ""):
		return nil, errors.New("assume_role_with_oidc: set exactly one of id_token and id_token_file, " +
			"or of HW_ASSUME_ROLE_ID_TOKEN and HW_ASSUME_ROLE_ID_TOKEN_FILE")
	}
	return s.keysForToken(func(ctx context.Context) (credentials, error) {
		token, err := s.tokenForIDToken(ctx, oidc)
		if err != nil {
			return credentials{}, fmt.Errorf("signing in through identity provider %q: %w", oidc.IdentityProvider, err)
		}
		return credentials{token: token}, nil
	}), nil
}

func (s *Session) tokenForIDToken(ctx context.Context, oidc OIDC) (string, error) {
	if oidc.IDTokenFile != "" { // read anew each time, because pipelines replace it before it expires
		text, err := readText(oidc.IDTokenFile, s.env)
		if err != nil {
			return "", fmt.Errorf("id_token_file: %w", err)
		}
		oidc.IDToken = string(text)
	}
	nobody := fixed(credentials{
		advice: "Check idp_id, and that the ID token is for that provider's client id and has not expired.",
	})
	header, err := s.doJSON(ctx, s.identityCall(IAM, "CreateTokenWithIdToken", nobody), jsonRequest{
		method: http.MethodPost,
		path:   "/v3.0/OS-AUTH/id-token/tokens",
		header: map[string]string{"X-Idp-Id": oidc.IdentityProvider},
		body:   fields{"auth": fields{"id_token": fields{"id": strings.TrimSpace(oidc.IDToken)}}},
	}, &struct{}{})
	return header.Get("X-Subject-Token"), err
}
