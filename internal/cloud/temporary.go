package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// keyLifetime is what IAM is asked for. Half of it outlasts the six hours for which a deployment may be queued.
const keyLifetime = 12 * time.Hour

// fields is a JSON object in a request.
type fields = map[string]any

// issuedKeys is a reply that holds temporary keys, as IAM and the instance metadata spell them, or as STS does.
type issuedKeys struct {
	IAM struct {
		Access, Secret, SecurityToken string
		Expires                       time.Time `json:"expires_at"`
	} `json:"credential"`
	STS struct {
		Access        string    `json:"access_key_id"`
		Secret        string    `json:"secret_access_key"`
		SecurityToken string    `json:"security_token"`
		Expires       time.Time `json:"expiration"`
	} `json:"credentials"`
}

func (k issuedKeys) credentials() (credentials, error) {
	c := credentials{
		accessKey:     cmp.Or(k.IAM.Access, k.STS.Access),
		secretKey:     cmp.Or(k.IAM.Secret, k.STS.Secret),
		securityToken: cmp.Or(k.IAM.SecurityToken, k.STS.SecurityToken),
		expires:       cmp.Or(k.IAM.Expires, k.STS.Expires),
	}
	if c.accessKey == "" || c.secretKey == "" {
		return credentials{}, errors.New("the reply holds no keys")
	}
	c.advice = "These are temporary keys. Check that the agency or the user that they were issued for still exists."
	return c, nil
}

// requestKeys makes a call whose reply holds temporary keys.
func (s *Session) requestKeys(ctx context.Context, call Call, req jsonRequest) (credentials, error) {
	var reply issuedKeys
	if _, err := s.doJSON(ctx, call, req, &reply); err != nil {
		return credentials{}, err
	}
	return reply.credentials()
}

// iamKeysRequest asks IAM for temporary keys by one of its methods.
func iamKeysRequest(method string, parameters fields) jsonRequest {
	return jsonRequest{
		method: http.MethodPost,
		path:   "/v3.0/OS-CREDENTIAL/securitytokens",
		body:   fields{"auth": fields{"identity": fields{"methods": []string{method}, method: parameters}}},
	}
}

// keysForToken trades the holder's IAM token for temporary keys with the same rights.
func (s *Session) keysForToken(holder identity) identity {
	return renewing(func(ctx context.Context) (credentials, error) {
		held, err := holder(ctx)
		if err != nil {
			return credentials{}, err
		}
		call := s.identityCall(IAM, "CreateTemporaryAccessKeyByToken", fixed(held))
		req := iamKeysRequest("token", fields{"id": held.token, "duration_seconds": keyLifetime / time.Second})
		keys, err := s.requestKeys(ctx, call, req)
		if err != nil {
			return credentials{}, fmt.Errorf("trading the IAM token for keys: %w", err)
		}
		return keys, nil
	})
}
