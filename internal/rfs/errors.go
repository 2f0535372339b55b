package rfs

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// Error is a call that failed, with the service's code and request id.
type Error = cloud.Error

// What an *Error can mean, for errors.Is.
var (
	// ErrNotFound is the service's own 404, never the gateway's. Only a Gone says which object is missing.
	ErrNotFound = errors.New("not found")
	// ErrOtherID means that the name now belongs to another object. Such an error is also ErrNotFound.
	ErrOtherID = errors.New("the name belongs to another object")
	// ErrNameTaken refuses a name, or a version, that exists.
	ErrNameTaken = errors.New("the name is taken")
	// ErrBusy means that the object's status forbids the call. RFS does not document a code for every such refusal,
	// so after any other ErrForbidden the status is worth reading too.
	ErrBusy = errors.New("the status forbids it")
	// ErrPlanExpired refuses a plan that was made before the stack's last deployment.
	ErrPlanExpired = errors.New("the execution plan has expired")
	// ErrNothingToChange refuses an update that changes nothing.
	ErrNothingToChange = errors.New("nothing to change")
	// ErrNoTemplate means that the stack exists and has never been deployed.
	ErrNoTemplate = errors.New("the stack has no template")

	ErrDenied    = cloud.ErrDenied
	ErrForbidden = cloud.ErrForbidden
	ErrInvalid   = cloud.ErrInvalid
	ErrReplyLost = cloud.ErrReplyLost
	ErrTransient = cloud.ErrTransient

	errIncompleteReply = errors.New("incomplete reply")
)

// The codes that refuse an id which is not that of the named object.
const (
	codeOtherStackID = "RF.10011015"
	codeOtherPlanID  = "RF.10011018"
)

// The codes that say nothing of the kind of object. Stack sets have them too, in a family of their own.
const (
	codeEmptyValue      = "RF.10011052"
	codeNothingToChange = "RF.10011084"
	codeDenied          = "RF.10012507"
	codeContended       = "RF.10013503"
)

var meaningOfCode = map[string][]error{
	codeNothingToChange: {ErrNothingToChange},
	codeDenied:          {ErrDenied},
	"RF.10012519":       {ErrBusy},                          // update
	"RF.10012542":       {ErrBusy},                          // apply
	"RF.10012544":       {ErrBusy},                          // delete
	"RF.10012549":       {ErrBusy},                          // delete a plan
	"RF.10012540":       {cloud.ErrContended, ErrTransient}, // too many stacks are being created
	"RF.10012541":       {cloud.ErrContended, ErrTransient}, // too many plans are being created
	"RF.10012545":       {ErrPlanExpired},
	"RF.10013023":       {ErrNoTemplate},
	"RF.10013501":       {ErrNameTaken},                              // plan
	"RF.10013502":       {ErrNameTaken},                              // stack
	codeContended:       {cloud.ErrContended, ErrTransient, ErrBusy}, // another request holds the stack
}

// canonicalCode gives a generic code of stack sets, RF.1003xxxx, as stacks have it.
func canonicalCode(code string) string {
	ofStacks := strings.Replace(code, "RF.1003", "RF.1001", 1)
	if slices.Contains([]string{codeEmptyValue, codeNothingToChange, codeDenied, codeContended}, ofStacks) {
		return ofStacks
	}
	return code
}

// meaning falls back on the status, because the published list of codes is incomplete.
func meaning(operation string, status int, code string) []error {
	if causes, ok := meaningOfCode[canonicalCode(code)]; ok {
		return slices.Clone(causes)
	}
	fromRFS := strings.HasPrefix(code, "RF.")
	fromGatewayOrIAM := !fromRFS && code != ""
	switch {
	case code == codeOtherStackID, code == codeOtherPlanID:
		return []error{ErrOtherID, notFound(operation)}
	case fromRFS && status == http.StatusNotFound:
		return []error{notFound(operation)}
	case status == http.StatusConflict && !claimsName(operation):
		return []error{ErrBusy} // another request holds the object
	case fromRFS && status == http.StatusConflict:
		return []error{ErrNameTaken}
	case fromGatewayOrIAM && status == http.StatusForbidden:
		return []error{ErrDenied}
	}
	return nil
}

func nameTaken(name string) error { return fmt.Errorf("%q: %w", name, ErrNameTaken) }

// claimsName reports whether an operation makes something under a name or a version that the caller has chosen.
func claimsName(operation string) bool {
	namedByRFS := operation == "CreateStackInstance" || operation == "CreateTemplateVersion"
	return strings.HasPrefix(operation, "Create") && !namedByRFS
}

// RefusedForStatus reports whether a refusal may be due to the object's status. RFS answers 403 for many causes, so
// any counts that is not known to be about rights.
func RefusedForStatus(err error) bool {
	otherwiseForbidden := errors.Is(err, ErrForbidden) && !errors.Is(err, ErrDenied)
	return errors.Is(err, ErrBusy) || otherwiseForbidden
}

// UnlessNotFound returns err, or nil if it is ErrNotFound.
func UnlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
