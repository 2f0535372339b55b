package rfsmock

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

// reply is an answer as it goes on the wire.
type reply struct {
	status  int
	header  http.Header
	body    []byte
	code    string // of a refusal, for the log
	missing int    // bytes that Content-Length promises and body lacks
}

func jsonReply(status int, value any) *reply {
	answer := &reply{status: status, header: http.Header{}}
	if value == nil {
		return answer
	}
	body, err := json.Marshal(value)
	if err != nil {
		return errorReply(err)
	}
	answer.body = body
	answer.header.Set("Content-Type", "application/json")
	return answer
}

func errorReply(err error) *reply {
	if refused, ok := errors.AsType[*obsError](err); ok {
		return refused.reply()
	}
	refused, ok := errors.AsType[*apiError](err)
	if !ok {
		return errorReply(internalError.with("%v", err))
	}
	answer := jsonReply(refused.status, refused)
	answer.code = refused.Code
	return answer
}

// wholeSeconds is how stacks, plans, events and templates give a time. The zero time is left out.
func wholeSeconds(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// milliseconds is how the rest of RFS gives a time.
func milliseconds(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// microseconds is how IAM gives a time.
func microseconds(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000000Z")
}
