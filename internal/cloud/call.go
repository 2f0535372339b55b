package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/config"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/impl"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"
)

// Call describes an API call, apart from its parameters.
type Call struct {
	Operation   string
	Service     Service // empty for a plain address
	Region      string
	Write       bool // writes and reads are throttled apart
	Idempotence Idempotence
	// Once leaves every retry to the caller.
	Once bool
	// Link expects a redirect, whose Location is the answer.
	Link bool
	// SlashInPath lets a path parameter span segments.
	SlashInPath bool
	// EscapeLastSlash sends the last slash of the path as %2F, which the SDK cannot. It is signed as a slash.
	EscapeLastSlash bool
	// Meaning gives the errors that a refusal stands for in this service. It may be nil.
	Meaning func(status int, code string) []error
	// RequestID, if set, receives the id that the service gave to the request that succeeded.
	RequestID *string
	// SentAfter, if set, receives a time that RFS's clock had reached when that request was sent.
	SentAfter *time.Time

	as    identity // in place of the session's, while signing in
	limit int64    // in place of maxReplyBytes
}

// Idempotence says whether a call may be made again when its outcome is unknown.
type Idempotence int

// The values of Idempotence.
const (
	IdempotentByMethod Idempotence = iota // any call but a POST or a DELETE
	Idempotent
	NotIdempotent
)

// Do makes a call through a client of Huawei's SDK. It calls send once for each attempt.
func Do[Reply any](
	ctx context.Context, s *Session, call Call, send func(*core.HcHttpClient) (Reply, error),
) (Reply, error) {
	var reply Reply
	err := s.retry(ctx, call, func(x *exchange) (err error) {
		client := x.sdkClient()
		sent := time.Now()
		if reply, err = send(client); err != nil {
			return err
		}
		// The SDK reads an empty body, or XML, as an answer with nothing in it.
		expectsObject := !call.Link && !call.Write
		if expectsObject && !isObject(x.body) {
			return errUnexpectedReply
		}
		if call.RequestID != nil {
			*call.RequestID = x.requestID()
		}
		var sentAfter time.Time
		if call.Service == RFS {
			sentAfter = s.clock.observe(sent, x.reply)
		}
		if call.SentAfter != nil {
			*call.SentAfter = sentAfter
		}
		return nil
	})
	return reply, err
}

// sdkClient avoids the SDK's builder, which searches for credentials, instance metadata included, and writes to
// ~/.huaweicloud.
func (x *exchange) sdkClient() *core.HcHttpClient {
	httpConfig := config.DefaultHttpConfig()
	httpConfig.RoundTripper = x
	httpConfig.UserAgent = x.session.settings.UserAgent
	httpConfig.Timeout = 0 // The exchange has its own.
	return core.NewHcHttpClient(impl.NewDefaultHttpClient(httpConfig)).
		WithEndpoints([]string{x.session.endpoint(x.call.Service, x.call.Region)}).
		WithCredential(x)
}

func isObject(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
}

// jsonRequest is a request to a service whose SDK package is too large to link for the sake of a call or two.
type jsonRequest struct {
	method, path  string
	query, header map[string]string
	body          any
}

// doJSON makes a call and decodes its answer into reply. It returns the headers of the answer.
func (s *Session) doJSON(ctx context.Context, call Call, req jsonRequest, reply any) (header http.Header, err error) {
	err = s.retry(ctx, call, func(x *exchange) error {
		if err := x.sendJSON(req); err != nil {
			return err
		}
		if !isObject(x.body) {
			return errUnexpectedReply
		}
		header = x.reply.Header
		return json.Unmarshal(x.body, reply)
	})
	return header, err
}

// RawReply is an answer as it came.
type RawReply struct {
	Status int
	Header http.Header
	Body   []byte
}

// DoRaw makes a call for a caller that has to see what the SDK would smooth over.
// {project_id} in the path is filled in.
func (s *Session) DoRaw(
	ctx context.Context, call Call, method, path string, query map[string]string, body any,
) (reply RawReply, err error) {
	err = s.retry(ctx, call, func(x *exchange) error {
		if err := x.sendJSON(jsonRequest{method: method, path: path, query: query, body: body}); err != nil {
			return err
		}
		reply = RawReply{Status: x.reply.StatusCode, Header: x.reply.Header, Body: x.body}
		return nil
	})
	return reply, err
}

// sendJSON signs a request and sends it.
func (x *exchange) sendJSON(req jsonRequest) error {
	builder := request.NewHttpRequestBuilder().
		WithEndpoint(x.session.endpoint(x.call.Service, x.call.Region)).
		WithMethod(req.method).
		WithPath(req.path).
		WithBody("", req.body).
		AddHeaderParam("Content-Type", "application/json").
		AddHeaderParam("User-Agent", x.session.settings.UserAgent)
	for name, value := range req.query {
		builder.AddQueryParam(name, reflect.ValueOf(value)) // the SDK drops any other type
	}
	for name, value := range req.header {
		builder.AddHeaderParam(name, value)
	}
	signed, err := x.ProcessAuthRequest(nil, builder.Build())
	if err != nil {
		return err
	}
	httpRequest, err := signed.ConvertRequest()
	if err != nil {
		return err
	}
	return x.send(httpRequest)
}

// send leaves the answer in x.reply and x.body.
func (x *exchange) send(req *http.Request) error {
	reply, err := x.RoundTrip(req)
	if err != nil {
		return err
	}
	return reply.Body.Close()
}
