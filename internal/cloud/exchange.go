package cloud

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/impl"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"
)

const (
	maxReplyBytes   = 32 << 20
	maxRefusalBytes = 64 << 10

	minAttemptTime = 5 * time.Second
	maxAttemptTime = 30 * time.Second
)

var errUnexpectedReply = errors.New("unexpected reply")

// An exchange is one attempt at a call. To Huawei's SDKs it is both the credential and the transport, which is how
// they come to obey a context, and how a failure can be judged by what really crossed the wire.
type exchange struct {
	ctx         context.Context
	session     *Session
	call        Call
	credentials credentials
	projectID   string
	domainID    string

	method, host string // set once the request is handed to the transport
	reply        *http.Response
	body         []byte
}

// run gives send a deadline of its own, so that a stall leaves the caller time to try again.
func (x *exchange) run(ctx context.Context, send func(*exchange) error) (err error) {
	timeout := maxAttemptTime
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, max(minAttemptTime, time.Until(deadline)/2))
	}
	var cancel context.CancelFunc
	x.ctx, cancel = context.WithTimeout(ctx, timeout)
	defer cancel()

	start := time.Now()
	defer func() {
		if panicked := recover(); panicked != nil { // as the SDK does on a body of "null"
			err = fmt.Errorf("the SDK failed: %v", panicked)
		}
		attempt := Attempt{Operation: x.call.Operation, Duration: time.Since(start)}
		if x.reply != nil {
			attempt.Status, attempt.RequestID = x.reply.StatusCode, x.requestID()
		}
		x.session.observe(ctx, attempt)
		if err != nil {
			err = x.failure(err)
		}
	}()
	return send(x)
}

// ProcessAuthParams implements auth.ICredential. The project is known already.
func (x *exchange) ProcessAuthParams(*impl.DefaultHttpClient, string) (auth.ICredential, error) {
	return x, nil
}

// ProcessAuthRequest implements auth.ICredential.
func (x *exchange) ProcessAuthRequest(
	_ *impl.DefaultHttpClient, req *request.DefaultHttpRequest,
) (*request.DefaultHttpRequest, error) {
	for name, value := range req.GetPathParams() {
		if !x.keepsRoute(value) {
			return nil, fmt.Errorf("%q is not a valid %s", value, name)
		}
	}
	req.AddHeaderParam("Client-Request-Id", uuid.NewString())
	if x.domainID != "" {
		req.AddHeaderParam("X-Domain-Id", x.domainID)
	}
	if x.projectID != "" {
		req.AddHeaderParam("X-Project-Id", x.projectID)
		req = req.Builder().AddAutoFilledPathParam("project_id", x.projectID).Build()
	}
	return req, x.credentials.sign(req)
}

// keepsRoute reports whether a path parameter, which the SDK pastes in unescaped, leaves the request's route as it is.
func (x *exchange) keepsRoute(value string) bool {
	segments := strings.Split(value, "/")
	for _, segment := range segments {
		if strings.Trim(segment, ".") == "" || strings.ContainsAny(segment, "{}") {
			return false
		}
	}
	return len(segments) == 1 || x.call.SlashInPath
}

// RoundTrip implements http.RoundTripper. Whatever is not a success comes back as an error, so no client above it
// gets to follow a redirect.
func (x *exchange) RoundTrip(req *http.Request) (*http.Response, error) {
	x.method, x.host = req.Method, req.URL.Host
	req = req.Clone(x.ctx)
	if x.call.EscapeLastSlash {
		parent, last := path.Split(req.URL.EscapedPath())
		req.URL.RawPath = strings.TrimSuffix(parent, "/") + "%2F" + last
	}
	reply, err := x.session.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	x.reply = reply

	limit := cmp.Or(x.call.limit, maxReplyBytes)
	if reply.StatusCode >= http.StatusMultipleChoices {
		limit = maxRefusalBytes
	}
	x.body, err = io.ReadAll(http.MaxBytesReader(nil, reply.Body, limit))
	isRedirect := reply.StatusCode/100 == 3 && reply.Header.Get("Location") != ""
	switch {
	case x.call.Link && isRedirect:
		x.body = nil // the SDK would take it for JSON, fail, and lose the link
	case err != nil:
		return nil, err
	case reply.StatusCode >= http.StatusMultipleChoices:
		return nil, errUnexpectedReply
	}
	buffered := *reply
	buffered.Body = io.NopCloser(bytes.NewReader(x.body))
	return &buffered, nil
}

func (x *exchange) idempotent() bool {
	if x.call.Idempotence == IdempotentByMethod {
		return x.method != http.MethodPost && x.method != http.MethodDelete
	}
	return x.call.Idempotence == Idempotent
}

func (x *exchange) requestID() string {
	header := x.reply.Header
	return cmp.Or(header.Get("X-Request-Id"), header.Get("X-Obs-Request-Id"), header.Get("X-Iam-Trace-Id"))
}
