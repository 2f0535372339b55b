package cloud

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/sdkerr"
)

// maxClockSkew is how far off the gateway lets a signature's time be.
const maxClockSkew = 15 * time.Minute

var linkQuery = regexp.MustCompile(`(https?://[^\s?"]+)\?[^\s"]+`)

// failure explains an attempt that ended in err, and says through its causes whether to try again.
func (x *exchange) failure(err error) *Error {
	e := &Error{Operation: x.call.Operation}
	if x.reply != nil {
		e.Status, e.RequestID = x.reply.StatusCode, x.requestID()
	}
	tooLarge, _ := errors.AsType[*http.MaxBytesError](err)
	switch {
	case x.method == "": // The request could not be built.
		e.Message, e.Causes = err.Error(), []error{ErrInvalid}
	case x.reply == nil:
		x.explainNoReply(e, err)
	case e.Status >= http.StatusMultipleChoices:
		x.explainRefusal(e)
	case tooLarge != nil:
		e.Message = fmt.Sprintf("the reply is larger than the limit of %d bytes", tooLarge.Limit)
		e.Causes = []error{ErrTooLarge}
		if !x.idempotent() {
			e.Causes = append(e.Causes, ErrReplyLost)
		}
	default:
		// A decoder's own message may quote the reply, and so a variable.
		e.Message = "the reply was cut short or is not what the API documents"
		e.Causes = []error{x.unknownOutcome()}
	}
	e.Message = x.credentials.redact(linkQuery.ReplaceAllString(e.Message, "$1"))
	return e
}

// unknownOutcome is the meaning of an attempt that the service may have acted on.
func (x *exchange) unknownOutcome() error {
	if x.idempotent() {
		return ErrTransient
	}
	return ErrReplyLost
}

func (x *exchange) explainNoReply(e *Error, err error) {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	e.Message = err.Error()
	lookup, _ := errors.AsType[*net.DNSError](err)
	socket, _ := errors.AsType[*net.OpError](err)
	certificate, _ := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case lookup != nil && lookup.IsNotFound:
		e.Advice = x.addressAdvice()
	case certificate != nil:
		e.Advice = "If a proxy or a private cloud signs with its own authority, " +
			"set cacert_file to that authority's certificate."
	case socket != nil && (socket.Op == "dial" || socket.Op == "proxyconnect"):
		e.Causes = []error{ErrTransient} // the request never left
	case x.ctx.Err() != nil:
		e.Message, e.Causes = "no reply came from "+x.host, []error{x.unknownOutcome()}
	default:
		e.Causes = []error{x.unknownOutcome()}
	}
}

func (x *exchange) explainRefusal(e *Error) {
	e.Code, e.Message = x.serviceError()
	if x.call.Meaning != nil {
		e.Causes = x.call.Meaning(e.Status, e.Code)
	}
	serviceGaveNoCode := x.call.Service != "" && e.Code == ""
	fromGateway := serviceGaveNoCode || strings.HasPrefix(e.Code, "APIGW.")
	switch {
	case e.Status == http.StatusBadRequest:
		e.Causes = append(e.Causes, ErrInvalid)
	case e.Status == http.StatusUnauthorized:
		e.Causes = append(e.Causes, ErrUnauthenticated)
	case e.Status == http.StatusForbidden:
		e.Causes = append(e.Causes, ErrForbidden)
	case e.Status == http.StatusTooManyRequests:
		e.Causes = append(e.Causes, ErrTransient)
	case e.Status == http.StatusNotFound && fromGateway:
		// The gateway has no such route, so the service saw nothing.
		e.Causes = append(e.Causes, ErrTransient)
		e.Advice = x.addressAdvice()
	case e.Status >= http.StatusInternalServerError, e.Status == http.StatusRequestTimeout:
		e.Causes = append(e.Causes, x.unknownOutcome())
	case e.Status < http.StatusBadRequest:
		e.Message = "the reply is a redirect, which is not followed"
		e.Advice = x.addressAdvice()
	}
	switch {
	case errors.Is(e, ErrUnauthenticated):
		e.Advice = x.signInAdvice()
	case errors.Is(e, ErrDenied):
		e.Advice = fmt.Sprintf("These credentials lack the right to call %s in %s. Grant it in IAM, "+
			"or sign in as someone who has it.", e.Operation, x.call.Region)
	}
}

// serviceError reads the code and message of a refusal: XML from OBS, JSON from the rest, or a proxy's page.
func (x *exchange) serviceError() (code, message string) {
	var obs struct{ Code, Message string }
	if xml.Unmarshal(x.body, &obs) == nil && obs.Code != "" {
		return obs.Code, obs.Message
	}
	parsed := sdkerr.NewServiceResponseError(&http.Response{Body: io.NopCloser(bytes.NewReader(x.body))})
	if parsed.ErrorCode != "" {
		return parsed.ErrorCode, parsed.ErrorMessage
	}
	var partial struct {
		Code  string `json:"error_code"`
		Error struct{ Message string }
	}
	_ = json.Unmarshal(x.body, &partial) // any other body, such as a proxy's page, leaves the status to speak
	return partial.Code, cmp.Or(partial.Error.Message, http.StatusText(x.reply.StatusCode))
}

func (x *exchange) addressAdvice() string {
	if x.call.Service == "" {
		return ""
	}
	return fmt.Sprintf("%s does not serve this API. Check region (%q), cloud and endpoints.%s.",
		x.host, x.call.Region, x.call.Service)
}

func (x *exchange) signInAdvice() string {
	if serverTime, err := http.ParseTime(x.reply.Header.Get("Date")); err == nil {
		if skew := time.Since(serverTime).Abs(); skew > maxClockSkew {
			return fmt.Sprintf("This machine's clock is %s away from Huawei Cloud's, "+
				"which allows 15 minutes. Set the clock.", skew.Round(time.Minute))
		}
	}
	if x.projectID != "" && x.projectID == x.session.settings.ProjectID {
		return fmt.Sprintf("%s Check that project_id (%s) is the account's project in %s.",
			x.credentials.advice, x.projectID, x.call.Region)
	}
	return x.credentials.advice
}
