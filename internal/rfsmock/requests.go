package rfsmock

import (
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Request is an entry of the request log.
type Request struct {
	Time      time.Time
	Operation string // the SDK's name for the call; empty if no route matched
	Stack     string // the stack that the call names, if any
	Method    string
	URL       *url.URL
	Header    http.Header
	Body      []byte

	Status    int    // 0 while unanswered, and if the reply never left
	Code      string // of a refusal
	BytesSent int
	Fault     FaultKind
}

// Requests returns the log in order of arrival: all of it, or the calls of the named operations.
func (s *Server) Requests(operations ...string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var requests []Request
	for _, r := range s.requests {
		if len(operations) == 0 || slices.Contains(operations, r.Operation) {
			requests = append(requests, *r)
		}
	}
	return requests
}

// ClearRequests empties the request log.
func (s *Server) ClearRequests() {
	s.locked(func() { s.requests = nil })
}
