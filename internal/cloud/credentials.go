package cloud

import (
	"context"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/signer"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"
)

// credentials are a pair of keys, or an IAM token.
type credentials struct {
	accessKey, secretKey, securityToken string
	token                               string
}

// An identity gives credentials that are good for a request made now.
type identity func(context.Context) (credentials, error)

// sign must come last: the signature covers the path and the headers.
func (c credentials) sign(req *request.DefaultHttpRequest) error {
	if c.token != "" {
		req.AddHeaderParam("X-Auth-Token", c.token)
		return nil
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

// anonymous is the identity of requests that carry their own proof, or need none.
func anonymous(context.Context) (credentials, error) { return credentials{}, nil }
