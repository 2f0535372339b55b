package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// fields is a JSON object.
type fields map[string]any

func (f fields) has(name string) bool { return f[name] != nil }

func (f fields) text(name string) string {
	text, _ := f[name].(string)
	return text
}

func (f fields) object(name string) fields {
	object, _ := f[name].(map[string]any)
	return object
}

func (f fields) list(name string) (list []fields) {
	items, _ := f[name].([]any)
	for _, item := range items {
		object, _ := item.(map[string]any)
		list = append(list, object)
	}
	return list
}

// where returns the first item whose field has the given text, or nil.
func where(list []fields, name, text string) fields {
	for _, item := range list {
		if item.text(name) == text {
			return item
		}
	}
	return nil
}

// A reply is an answer of RFS, which may be a refusal. It is empty once the trial has failed.
type reply struct {
	fields

	status   int
	location string
	refusal  *cloud.Error
}

func (r reply) accepted() bool { return r.status != 0 && r.refusal == nil }
func (r reply) invalid() bool  { return r.status == http.StatusBadRequest }
func (r reply) missing() bool  { return r.status == http.StatusNotFound }

func (r reply) code() string {
	if r.refusal == nil {
		return ""
	}
	return r.refusal.Code
}

// ask makes a call such as "GET /v1/stack-sets?limit=10". Only a refusal that says something of RFS is an answer:
// any other failure, such as a lack of rights, ends the trial.
func (t *trial) ask(route string, body fields) reply {
	r, err := t.send(cloud.Call{}, route, body)
	fromRFS := strings.HasPrefix(r.code(), "RF.") && !strings.HasSuffix(r.code(), deniedSuffix)
	aboutRequest := r.invalid() || r.missing() || r.status == http.StatusForbidden || r.status == http.StatusConflict
	isAnswer := err == nil || fromRFS && aboutRequest
	if !isAnswer {
		t.fail(err)
		return reply{}
	}
	return r
}

// deniedSuffix ends the code of a denial by IAM, in either family of codes.
const deniedSuffix = "2507"

// must is ask for a call that has to be accepted.
func (t *trial) must(route string, body fields) reply { return t.require(t.ask(route, body)) }

func (t *trial) require(r reply) reply {
	if r.refusal != nil {
		t.fail(r.refusal)
	}
	return r
}

// create is ask for a call that makes an object. The object is deleted in the end, unless it is known not to exist.
func (t *trial) create(route string, body fields, made object) reply {
	if t.stopped() {
		return reply{}
	}
	r := t.ask(route, body)
	if r.accepted() || errors.Is(t.err, cloud.ErrReplyLost) {
		t.made = append(t.made, made)
	}
	return r
}

// send lets a request that has left run to its end, since one that was cut short might land after the clean-up.
func (t *trial) send(call cloud.Call, route string, body fields) (reply, error) {
	if t.stopped() {
		return reply{}, t.err
	}
	method, target, _ := strings.Cut(route, " ")
	path, parameter, _ := strings.Cut(target, "?")
	query := map[string]string{}
	if name, value, given := strings.Cut(parameter, "="); given {
		query[name] = value
	}
	call.Operation = method + " " + strings.ReplaceAll(path, t.account, "{account}")
	call.Service, call.Region, call.Write = cloud.RFS, t.session.Region(), method != http.MethodGet
	var payload any
	if body != nil {
		payload = body
	}
	raw, err := t.session.DoRaw(context.WithoutCancel(t.ctx), call, method, path, query, payload)
	if refusal, refused := errors.AsType[*cloud.Error](err); refused {
		return reply{status: refusal.Status, refusal: refusal}, err
	}
	r := reply{status: raw.Status, location: raw.Header.Get("Location")}
	if err != nil || len(raw.Body) == 0 {
		return r, err
	}
	err = json.Unmarshal(raw.Body, &r.fields)
	if err != nil && call.Write {
		err = errors.Join(cloud.ErrReplyLost, err) // RFS may have acted
	}
	return r, err
}

// describe words an error for the report. It leaves out the service's message, which may name the account.
func describe(err error) string {
	refusal, fromCloud := errors.AsType[*cloud.Error](err)
	_, ours := errors.AsType[printableError](err)
	switch {
	case fromCloud && refusal.Status == 0:
		return refusal.Operation + " got no reply"
	case fromCloud:
		status := strings.TrimSpace(fmt.Sprint(refusal.Status, " ", refusal.Code))
		return refusal.Operation + " was answered with " + status
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, context.DeadlineExceeded):
		return "RFS took too long"
	case ours, errors.Is(err, errSkipped):
		return err.Error()
	default:
		return "a reply could not be read"
	}
}
