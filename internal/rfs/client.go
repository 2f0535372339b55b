// Package rfs is Huawei Cloud's Resource Formation Service in plain Go: calls, paging, waiting and typed errors.
package rfs

import (
	"context"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// Client calls RFS in one region. It is safe for concurrent use, and those who share it share its polling budget.
type Client struct {
	session *cloud.Session
	region  string
	polls   pollBudget
	watch   stackWatch
}

// New makes the client for a region.
func New(session *cloud.Session, region string) *Client {
	return &Client{session: session, region: region, polls: newPollBudget()}
}

// Region is the region that the client calls.
func (c *Client) Region() string { return c.region }

// Session is the identity that the client calls as.
func (c *Client) Session() *cloud.Session { return c.session }

// ProjectID is the project that holds the client's stacks.
func (c *Client) ProjectID(ctx context.Context) (string, error) {
	return c.session.ProjectID(ctx, c.region)
}

// Ref names an object. Names can be reused, so with an ID a call fails rather than touch another object of that name.
type Ref struct{ Name, ID string }

// MaxNameLength is the limit on names, in characters.
const MaxNameLength = 128

var namePattern = regexp.MustCompile(`^[\x{4E00}-\x{9FA5}A-Za-z][\x{4E00}-\x{9FA5}A-Za-z0-9_-]*$`)

// ValidateName checks the name of a stack, plan, stack set, template, hook or module.
func ValidateName(name string) error {
	if length := utf8.RuneCountInString(name); length > MaxNameLength {
		return fmt.Errorf("a name has at most %d characters, and this one has %d", MaxNameLength, length)
	}
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a valid name: start with an English or Chinese letter, and go on with letters, digits, _ and -", name)
	}
	return nil
}
