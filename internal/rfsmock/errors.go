package rfsmock

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// refusal is an HTTP status with an error code. Its with method makes the error that a handler returns.
type refusal struct {
	status int
	code   string
}

var (
	fieldMissing     = refusal{http.StatusBadRequest, "RF.10011001"}
	unknownField     = refusal{http.StatusBadRequest, "RF.10011002"}
	bothTemplates    = refusal{http.StatusBadRequest, "RF.10011003"}
	tooLong          = refusal{http.StatusBadRequest, "RF.10011005"}
	tooShort         = refusal{http.StatusBadRequest, "RF.10011006"}
	badName          = refusal{http.StatusBadRequest, "RF.10011010"}
	otherStackID     = refusal{http.StatusBadRequest, "RF.10011015"}
	otherPlanID      = refusal{http.StatusBadRequest, "RF.10011018"}
	tfvarsInZip      = refusal{http.StatusBadRequest, "RF.10011025"}
	noBody           = refusal{http.StatusBadRequest, "RF.10011032"}
	badJSON          = refusal{http.StatusBadRequest, "RF.10011033"}
	badVarsURI       = refusal{http.StatusBadRequest, "RF.10011034"}
	badTemplateURI   = refusal{http.StatusBadRequest, "RF.10011035"}
	badVarKey        = refusal{http.StatusBadRequest, "RF.10011039"}
	badVarsFile      = refusal{http.StatusBadRequest, "RF.10011049"}
	badVarsBody      = refusal{http.StatusBadRequest, "RF.10011051"}
	emptyValue       = refusal{http.StatusBadRequest, "RF.10011052"}
	noTemplateSource = refusal{http.StatusBadRequest, "RF.10011056"}
	badProjectID     = refusal{http.StatusBadRequest, "RF.10011057"}
	providerTwice    = refusal{http.StatusBadRequest, "RF.10011065"}
	badTemplate      = refusal{http.StatusBadRequest, "RF.10011073"}
	nothingToChange  = refusal{http.StatusBadRequest, "RF.10011084"}
	varsBodyTooLong  = refusal{http.StatusBadRequest, "RF.10011141"}
	noRootTemplate   = refusal{http.StatusBadRequest, "RF.10011157"}
	badSyntax        = refusal{http.StatusBadRequest, "RF.10011168"}

	badToken     = refusal{http.StatusUnauthorized, "RF.10012001"}
	badSignature = refusal{http.StatusUnauthorized, "APIGW.0301"}

	denied             = refusal{http.StatusForbidden, "RF.10012507"}
	cannotUpdate       = refusal{http.StatusForbidden, "RF.10012519"}
	stackQuotaReached  = refusal{http.StatusForbidden, "RF.10012538"}
	cannotApplyToStack = refusal{http.StatusForbidden, "RF.10012542"}
	cannotApplyPlan    = refusal{http.StatusForbidden, "RF.10012543"}
	cannotDelete       = refusal{http.StatusForbidden, "RF.10012544"}
	planExpired        = refusal{http.StatusForbidden, "RF.10012545"}
	cannotAutoRollback = refusal{http.StatusForbidden, "RF.10012546"}
	cannotContinue     = refusal{http.StatusForbidden, "RF.10012547"}
	cannotDeletePlan   = refusal{http.StatusForbidden, "RF.10012549"}

	noSuchRoute    = refusal{http.StatusNotFound, "APIGW.0101"}
	noSuchStack    = refusal{http.StatusNotFound, "RF.10013001"}
	noSuchPlan     = refusal{http.StatusNotFound, "RF.10013002"}
	noSuchTemplate = refusal{http.StatusNotFound, "RF.10013023"}

	planNameTaken  = refusal{http.StatusConflict, "RF.10013501"}
	stackNameTaken = refusal{http.StatusConflict, "RF.10013502"}

	throttled        = refusal{http.StatusTooManyRequests, "RF.10014001"}
	gatewayThrottled = refusal{http.StatusTooManyRequests, "APIGW.0308"}
	internalError    = refusal{http.StatusInternalServerError, "RF.10010001"}
)

// RFS publishes no code for many refusals. These are in its ranges and in none of its lists.
var (
	invalid     = refusal{http.StatusBadRequest, "RF.10011999"}
	forbidden   = refusal{http.StatusForbidden, "RF.10012999"}
	notFound    = refusal{http.StatusNotFound, "RF.10013499"}
	conflict    = refusal{http.StatusConflict, "RF.10013999"}
	unavailable = refusal{http.StatusServiceUnavailable, "APIGW.0202"}
)

func (r refusal) with(format string, args ...any) error {
	return &apiError{status: r.status, Code: r.code, Message: fmt.Sprintf(format, args...)}
}

// apiError is a refused call, and the body that says so.
type apiError struct {
	status  int
	Code    string `json:"error_code"`
	Message string `json:"error_msg"`
}

func (e *apiError) Error() string { return e.Code + ": " + e.Message }

// errorReply answers a call with a refusal. Stack sets have codes of their own, RF.1003xxxx.
func (c *call) errorReply(err error) *reply {
	ownCodes := strings.HasPrefix(c.URL.Path, "/v1/stack-sets") && !c.config.Readings.SetsShareCodes
	if refused, ok := errors.AsType[*apiError](err); ok && ownCodes {
		code := strings.Replace(refused.Code, "RF.1001", "RF.1003", 1)
		err = &apiError{status: refused.status, Code: code, Message: refused.Message}
	}
	return errorReply(err)
}
