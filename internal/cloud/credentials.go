package cloud

import (
	"context"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/signer"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"
)

// credentials are a pair of keys, an IAM token, or nothing for a request that carries its own proof.
type credentials struct {
	accessKey, secretKey, securityToken string
	token                               string
	expires                             time.Time // of keys that the session had issued
	advice                              string    // what to check if they are refused
}

// sign must come last: the signature covers the path and the headers.
func (c credentials) sign(req *request.DefaultHttpRequest) error {
	if c.token != "" {
		req.AddHeaderParam("X-Auth-Token", c.token)
	}
	if c.accessKey == "" {
		return nil
	}
	if c.securityToken != "" {
		req.AddHeaderParam("X-Security-Token", c.securityToken)
	}
	headers, err := signer.Sign(req, c.accessKey, c.secretKey)
	for name, value := range headers {
		req.AddHeaderParam(name, value)
	}
	return err
}

// redact takes the secrets out of a refusal, which may quote the headers of the request.
func (c credentials) redact(message string) string {
	for _, secret := range []string{c.token, c.securityToken, c.secretKey} {
		if len(secret) >= minSecretLength {
			message = strings.ReplaceAll(message, secret, "(hidden)")
		}
	}
	return message
}

// minSecretLength is far below that of a real secret. A shorter one is a placeholder, and may be part of any word.
const minSecretLength = 12

// An identity gives credentials that are good for a request made now.
type identity func(context.Context) (credentials, error)

func fixed(c credentials) identity {
	return func(context.Context) (credentials, error) { return c, nil }
}

// minRenewalGap keeps keys that are about to expire, or a fast clock, from causing a renewal at every call.
const minRenewalGap = 30 * time.Second

// renewing has temporary keys issued, and again halfway through their life, so that a link which they sign stays valid
// for long enough. While renewal fails, as it does once an ID token has expired, the old keys serve until they expire.
func renewing(issue identity) identity {
	type lease struct {
		credentials
		renewAt time.Time
	}
	var current credentials // guarded by the memo
	leases := &Memo[struct{}, lease]{stale: func(l lease) bool { return time.Now().After(l.renewAt) }}
	return func(ctx context.Context) (credentials, error) {
		l, err := leases.Get(ctx, struct{}{}, func() (lease, error) {
			issued, err := issue(ctx)
			switch {
			case err == nil:
				current = issued
			case time.Until(current.expires) < minRenewalGap:
				return lease{}, err
			}
			halfLife := time.Until(current.expires) / 2
			return lease{current, time.Now().Add(max(halfLife, minRenewalGap))}, nil
		})
		return l.credentials, err
	}
}
