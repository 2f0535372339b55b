package cloud

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// Download fetches a link of at most limit bytes. It sends no credentials and follows no redirect.
func (s *Session) Download(ctx context.Context, link string, limit int64) ([]byte, error) {
	u, err := parseAddress(link)
	if err != nil {
		return nil, fmt.Errorf("reading a link: %w", err)
	}
	call := Call{Operation: "GET " + u.Host + u.EscapedPath(), limit: limit}
	req := &http.Request{Method: http.MethodGet, URL: u, Header: http.Header{"User-Agent": {s.settings.UserAgent}}}
	return s.fetch(ctx, call, req)
}

// fetch sends a request that has no body and needs no credentials.
func (s *Session) fetch(ctx context.Context, call Call, req *http.Request) (body []byte, err error) {
	call.as = fixed(credentials{})
	err = s.retry(ctx, call, func(x *exchange) error {
		if err := x.send(req); err != nil {
			return err
		}
		// No caller fetches a web page, so this is a proxy's error page, sent with the status 200.
		if strings.HasPrefix(http.DetectContentType(x.body), "text/html") {
			return errUnexpectedReply
		}
		body = x.body
		return nil
	})
	return body, err
}
