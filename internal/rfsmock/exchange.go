package rfsmock

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing/iotest"
	"time"

	"github.com/google/uuid"
)

// maxRequestBytes is the API gateway's limit on a body.
const maxRequestBytes = 12 << 20

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := s.exchange(r)
	if err != nil {
		panic(http.ErrAbortHandler) // net/http's way to drop the connection
	}
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body)
}

// RoundTrip answers one request in memory, whatever its host, so that a test needs no socket.
func (s *Server) RoundTrip(sent *http.Request) (*http.Response, error) {
	r := sent.Clone(sent.Context())
	r.Host, r.Header = cmp.Or(r.Host, r.URL.Host), http.Header{}
	for name, values := range sent.Header { // a server sees canonical names, however they were set
		r.Header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
	}
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer func() { _ = r.Body.Close() }()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	answer, err := s.exchange(r)
	if err := cmp.Or(r.Context().Err(), err); err != nil {
		return nil, err
	}
	var body io.Reader = bytes.NewReader(answer.body)
	if answer.missing > 0 {
		body = io.MultiReader(body, iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	return &http.Response{
		Status:        strconv.Itoa(answer.status) + " " + http.StatusText(answer.status),
		StatusCode:    answer.status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Request:       sent,
		Header:        answer.header,
		Body:          io.NopCloser(body),
		ContentLength: int64(len(answer.body) + answer.missing),
	}, nil
}

var errReset = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

// exchange logs a request and answers it, or lets it meet its fault. An error means that no reply leaves.
// It is called without mu.
func (s *Server) exchange(r *http.Request) (*reply, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1))
	if err != nil {
		return nil, err
	}
	s.rereadScenario()
	svc, op := route(r)
	c := &call{Request: r, operation: op.name, body: body, query: r.URL.Query()}
	entry := &Request{
		Operation: op.name, Stack: c.stackName(), Method: r.Method, URL: r.URL, Header: r.Header, Body: body,
	}

	var fault Fault
	var latency time.Duration
	s.lockedForLog(func() {
		fault, latency = s.takeFault(entry), s.config.Latency
		c.fault = fault.Kind
		entry.Time, entry.Fault = s.now(), fault.Kind
		s.requests = append(s.requests, entry)
	})
	if err := s.sleep(r.Context(), latency); err != nil {
		return nil, err
	}
	answer, err := s.actUnderFault(r.Context(), fault, func() *reply { return s.dispatch(svc, op, c) })
	if err != nil {
		return nil, err
	}
	if err := s.SaveState(); err != nil {
		answer = errorReply(internalError.with("The mock cannot save its state: %v", err))
	}
	answer.header.Set("X-Request-Id", strings.ReplaceAll(uuid.NewString(), "-", ""))
	answer.header.Set("Content-Length", strconv.Itoa(len(answer.body)+answer.missing))
	if r.Method == http.MethodHead {
		answer.body = nil
	}
	s.lockedForLog(func() {
		answer.header.Set("Date", s.now().UTC().Format(http.TimeFormat))
		entry.Status, entry.Code, entry.BytesSent = answer.status, answer.code, len(answer.body)
	})
	return answer, nil
}

// dispatch takes mu, runs the handler and encodes its result.
func (s *Server) dispatch(svc service, op operation, c *call) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.config = &s.config
	if len(c.body) > maxRequestBytes {
		return errorReply(refusal{http.StatusRequestEntityTooLarge, "APIGW.0201"}.with("Request entity too large"))
	}
	if err := svc.admit(s, c); err != nil {
		answer := c.errorReply(err)
		if answer.status == http.StatusTooManyRequests && s.config.Readings.RetryAfter {
			answer.header.Set("Retry-After", "1")
		}
		return answer
	}
	s.unsaved = s.unsaved || c.writes()
	earlierRuns := len(s.runs)
	result, err := op.handle(s, c)
	for _, r := range s.runs[earlierRuns:] {
		r.RequestID = c.Header.Get("Client-Request-Id")
	}
	if err != nil {
		return c.errorReply(err)
	}
	if answer, ok := result.(*reply); ok {
		return answer
	}
	return jsonReply(op.status, result)
}
