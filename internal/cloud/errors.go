package cloud

import (
	"errors"
	"fmt"
	"strings"
)

// What an *Error can mean, for errors.Is.
var (
	// ErrTransient is a failure that may pass. The request did nothing, or can safely be made again.
	ErrTransient = errors.New("temporary failure")
	// ErrReplyLost is a write that may or may not have happened. It is never retried.
	ErrReplyLost = errors.New("the reply was lost")
	// ErrContended is a refusal because of other requests in progress. It is retried for minutes.
	ErrContended = errors.New("other requests are in the way")
	// ErrUnauthenticated is any 401, and what OBS says in its place.
	ErrUnauthenticated = errors.New("the credentials were refused")
	// ErrForbidden is any 403.
	ErrForbidden = errors.New("forbidden")
	// ErrDenied is a 403 for want of IAM rights.
	ErrDenied = errors.New("denied by IAM")
	// ErrTooLarge is a reply or a download that is over its limit.
	ErrTooLarge = errors.New("too large")
	// ErrInvalid is any 400.
	ErrInvalid = errors.New("invalid request")
)

// Error is a call that failed. Nothing in it holds the query of a link.
type Error struct {
	Operation string
	Status    int // 0 if no reply came
	Code      string
	Message   string
	RequestID string
	Advice    string  // what to change, where that is known
	Causes    []error // what errors.Is finds
}

func (e *Error) Error() string {
	var facts []string
	if e.Status != 0 {
		facts = append(facts, fmt.Sprintf("HTTP %d", e.Status))
	}
	if e.Code != "" {
		facts = append(facts, e.Code)
	}
	if e.RequestID != "" {
		facts = append(facts, "request id "+e.RequestID)
	}
	text := e.Operation + ": " + e.Message
	if len(facts) > 0 {
		text += " (" + strings.Join(facts, ", ") + ")"
	}
	if e.Advice != "" {
		text += "\n\n" + e.Advice
	}
	return text
}

func (e *Error) Unwrap() []error { return e.Causes }
