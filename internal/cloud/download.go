package cloud

import (
	"context"
	"fmt"
	"net/http"
)

// Download fetches a link of at most limit bytes. It sends no credentials and follows no redirect.
func (s *Session) Download(ctx context.Context, link string, limit int64) ([]byte, error) {
	u, err := parseAddress(link)
	if err != nil {
		return nil, fmt.Errorf("reading a link: %w", err)
	}
	var data []byte
	call := Call{Operation: "GET " + u.Host + u.EscapedPath(), as: anonymous, limit: limit}
	err = s.retry(ctx, call, func(x *exchange) error {
		err := x.send(&http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{"User-Agent": {s.settings.UserAgent}}})
		data = x.body
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}
