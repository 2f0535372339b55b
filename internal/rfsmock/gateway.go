package rfsmock

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxClockSkew  = 15 * time.Minute
	sdkDateLayout = "20060102T150405Z"
)

var (
	authorizationPattern = regexp.MustCompile(
		`^SDK-HMAC-SHA256 Access=([^,]+), ?SignedHeaders=([^,]+), ?Signature=([0-9a-f]+)$`)
	requestIDPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)
	projectIDPattern = regexp.MustCompile(`^[0-9a-f]+$`)
)

// admitToRFS is what the gateway and RFS check on every call. It sets c.project.
func (s *Server) admitToRFS(c *call) error {
	if err := s.authenticate(c); err != nil {
		return err
	}
	if err := s.throttle(c); err != nil {
		return err
	}
	// Calls without a project in their path carry it in a header, unless made with a token.
	projectID := cmp.Or(c.PathValue("project_id"), c.Header.Get("X-Project-Id"), ProjectID(c.account.id, Region))
	requestID := c.Header.Get("Client-Request-Id")
	if err := cmp.Or(
		checkPattern("project_id", projectID, projectIDPattern, badProjectID),
		checkLength("Client-Request-Id", requestID, 36, 128),
		checkPattern("Client-Request-Id", requestID, requestIDPattern, invalid),
	); err != nil {
		return err
	}
	c.project = s.projects[projectID]
	if c.project == nil || c.project.account != c.account {
		return badToken.with("The credentials are not valid for project %s", projectID)
	}
	if !c.caller.may(c) {
		return denied.with("Policy doesn't allow %s to be performed", c.operation)
	}
	return nil
}

// authenticate checks the signature or token of a call, and sets c.caller and c.account.
func (s *Server) authenticate(c *call) error {
	if token := c.Header.Get("X-Auth-Token"); token != "" {
		c.caller = s.credentials[token]
		if c.caller == nil || c.caller.Token != token || c.caller.expired(s.now()) {
			return badToken.with("The token is invalid or has expired")
		}
	} else if problem := s.verifySignature(c); problem != "" {
		return badSignature.with("Incorrect IAM authentication information: %s", problem)
	}
	c.account = s.accounts[c.caller.DomainID]
	return nil
}

// verifySignature sets c.caller, and says what is wrong with the signature if anything is.
func (s *Server) verifySignature(c *call) (problem string) {
	parts := authorizationPattern.FindStringSubmatch(c.Header.Get("Authorization"))
	if parts == nil {
		return "x-auth-token not found"
	}
	accessKey, signedHeaders, signature := parts[1], parts[2], parts[3]
	date := c.Header.Get("X-Sdk-Date")
	signedAt, err := time.Parse(sdkDateLayout, date)
	dateIsSigned := slices.Contains(strings.Split(signedHeaders, ";"), "x-sdk-date")
	c.caller = s.credentials[accessKey]
	switch {
	case c.caller == nil || c.caller.AccessKey != accessKey:
		return "ak " + accessKey + " not exist"
	case err != nil || !dateIsSigned:
		return "x-sdk-date is missing or not signed"
	case s.now().Sub(signedAt).Abs() > maxClockSkew:
		return "signature expired, signature time:" + date + ",server time:" + s.now().UTC().Format(sdkDateLayout)
	case c.caller.SecurityToken != c.Header.Get("X-Security-Token"):
		return "the security token does not belong to the key"
	case c.caller.expired(s.now()):
		return "the security token has expired"
	}
	mac := hmac.New(sha256.New, []byte(c.caller.SecretKey))
	_, _ = fmt.Fprintf(mac, "SDK-HMAC-SHA256\n%s\n%x", date, sha256.Sum256([]byte(canonicalRequest(c, signedHeaders))))
	if !hmac.Equal([]byte(signature), []byte(hex.EncodeToString(mac.Sum(nil)))) {
		return "verify aksk signature fail"
	}
	return ""
}

func canonicalRequest(c *call, signedHeaders string) string {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	path := strings.ReplaceAll(escape(strings.TrimSuffix(c.URL.Path, "/")), "%2F", "/") + "/"

	var query []string
	for _, key := range slices.Sorted(maps.Keys(c.query)) {
		for _, value := range slices.Sorted(slices.Values(c.query[key])) {
			query = append(query, escape(key)+"="+escape(value))
		}
	}
	var headers strings.Builder
	for name := range strings.SplitSeq(signedHeaders, ";") {
		value := c.Header.Get(name)
		if name == "host" {
			value = c.Host
		}
		headers.WriteString(name + ":" + strings.TrimSpace(value) + "\n")
	}
	payload := fmt.Sprintf("%x", sha256.Sum256(c.body))
	if declared := c.Header.Get("X-Sdk-Content-Sha256"); declared == "UNSIGNED-PAYLOAD" {
		payload = declared
	}
	parts := []string{c.Method, path, strings.Join(query, "&"), headers.String(), signedHeaders, payload}
	return strings.Join(parts, "\n")
}
