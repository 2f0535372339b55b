package rfsmock

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// OBS has one signature in two dialects, which differ in the prefix of their headers.
var (
	obsAuthorizationPattern = regexp.MustCompile(`^(OBS|AWS) ([^:]+):(.+)$`)
	obsHeaderPrefix         = map[string]string{"OBS": "x-obs-", "AWS": "x-amz-"}
)

// admitToOBS sets c.caller, or leaves it nil for an anonymous call.
func (s *Server) admitToOBS(c *call) (err error) {
	authorization := c.Header.Get("Authorization")
	parts := obsAuthorizationPattern.FindStringSubmatch(authorization)
	hasGatewayToken := c.Header.Get("X-Auth-Token") != "" || c.Header.Get("X-Security-Token") != ""
	hasOtherSignature := authorization != "" && parts == nil
	switch {
	case hasGatewayToken || hasOtherSignature:
		return obsRefusal(http.StatusBadRequest, "InvalidArgument", "Unsupported authorization type")
	case parts == nil:
		c.caller, err = s.verifyLink(c.Method, c.URL, c.Header)
		return err
	}
	prefix := obsHeaderPrefix[parts[1]]
	date := c.Header.Get("Date")
	signedAt, err := http.ParseTime(cmp.Or(c.Header.Get(prefix+"date"), date))
	if err != nil || s.now().Sub(signedAt).Abs() > maxClockSkew {
		return obsForbidden("RequestTimeTooSkewed", "The request's time is too far from the server's")
	}
	if c.Header.Get(prefix+"date") != "" {
		date = ""
	}
	text := obsStringToSign(c.Method, c.Header, prefix, date, c.URL.EscapedPath())
	c.caller, err = s.verifyOBS(parts[2], c.Header.Get(prefix+"security-token"), text, parts[3])
	return err
}

// verifyLink returns who pre-signed a link, or nil if it is not signed.
func (s *Server) verifyLink(method string, link *url.URL, header http.Header) (*Credential, error) {
	query := link.Query()
	if !query.Has("Signature") {
		return nil, nil
	}
	accessKey, prefix := query.Get("AccessKeyId"), obsHeaderPrefix["OBS"]
	if accessKey == "" {
		accessKey, prefix = query.Get("AWSAccessKeyId"), obsHeaderPrefix["AWS"]
	}
	expires, err := strconv.ParseInt(query.Get("Expires"), 10, 64)
	if err != nil || s.now().Unix() > expires {
		return nil, obsForbidden("AccessDenied", "Request has expired")
	}
	resource, token := link.EscapedPath(), query.Get(prefix+"security-token")
	if token != "" {
		resource += "?" + prefix + "security-token=" + token
	}
	text := obsStringToSign(method, header, prefix, query.Get("Expires"), resource)
	return s.verifyOBS(accessKey, token, text, query.Get("Signature"))
}

func (s *Server) verifyOBS(accessKey, securityToken, text, signature string) (*Credential, error) {
	caller := s.credentials[accessKey]
	switch {
	case caller == nil || caller.AccessKey != accessKey || caller.SecurityToken != securityToken:
		return nil, obsForbidden("InvalidAccessKeyId", "The access key does not exist, or its security token is wrong")
	case caller.expired(s.now()):
		return nil, obsForbidden("ExpiredToken", "The security token has expired")
	case !hmac.Equal([]byte(signature), []byte(obsSignature(caller, text))):
		return nil, obsForbidden("SignatureDoesNotMatch", "The signature does not match the request")
	}
	return caller, nil
}

func (s *Server) signLink(signer *Credential, bucket, key string, lifetime time.Duration) string {
	path, expires := objectPath(bucket, key), strconv.FormatInt(s.now().Add(lifetime).Unix(), 10)
	signature := obsSignature(signer, obsStringToSign(http.MethodGet, nil, obsHeaderPrefix["OBS"], expires, path))
	query := url.Values{"AccessKeyId": {signer.AccessKey}, "Expires": {expires}, "Signature": {signature}}
	return s.url + path + "?" + query.Encode()
}

func obsStringToSign(method string, header http.Header, prefix, date, resource string) string {
	var names []string
	for name := range header {
		if name = strings.ToLower(name); strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	lines := []string{method, header.Get("Content-MD5"), header.Get("Content-Type"), date}
	for _, name := range names {
		lines = append(lines, name+":"+strings.Join(header.Values(name), ","))
	}
	return strings.Join(append(lines, resource), "\n")
}

func obsSignature(signer *Credential, text string) string {
	mac := hmac.New(sha1.New, []byte(signer.SecretKey))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
