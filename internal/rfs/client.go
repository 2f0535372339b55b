// Package rfs is Huawei Cloud's Resource Formation Service in plain Go: calls, paging, waiting and typed errors.
package rfs

import (
	"context"
	"sync/atomic"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// Client calls RFS in one region. It is safe for concurrent use, and those who share it share its polling budget.
type Client struct {
	session *cloud.Session
	region  string
	polls   pollBudget
	watch   stackWatch

	// What the client has learnt of things that RFS does not document.
	commentsRefused atomic.Bool
	escapedSlash    signatureTrial
}

// New makes the client for a region.
func New(session *cloud.Session, region string) *Client {
	return &Client{
		session:      session,
		region:       region,
		polls:        newPollBudget(),
		escapedSlash: signatureTrial{ended: make(chan struct{})},
	}
}

// Region is the region that the client calls.
func (c *Client) Region() string { return c.region }

// Session is the identity that the client calls as.
func (c *Client) Session() *cloud.Session { return c.session }

// ProjectID is the project that holds the client's stacks.
func (c *Client) ProjectID(ctx context.Context) (string, error) {
	return c.session.ProjectID(ctx, c.region)
}
