package content

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Downloader reads links.
type Downloader interface {
	Download(ctx context.Context, link string, limit int64) ([]byte, error)
}

// ReadLink returns nil for a link that is not read, and tells unread why. Only one that is too large is an error:
// RFS may reach what we cannot.
func ReadLink(ctx context.Context, downloader Downloader, link string, unread func(error)) ([]byte, error) {
	if downloader == nil {
		return nil, nil
	}
	data, err := downloader.Download(ctx, link, template.MaxBytes)
	switch {
	case err == nil:
		return append([]byte{}, data...), nil
	case errors.Is(err, cloud.ErrTooLarge), ctx.Err() != nil:
		return nil, err
	default:
		unread(err)
		return nil, nil
	}
}

// LinkAddress drops a link's signature.
func LinkAddress(link string) string {
	address, _, _ := strings.Cut(link, "?")
	return address
}

// LinkExpired reports whether a link is pre-signed, and only until some earlier time.
func LinkExpired(link string, now time.Time) bool {
	_, rawQuery, _ := strings.Cut(link, "?")
	query, _ := url.ParseQuery(rawQuery) // yields what is well formed
	expires, err := strconv.ParseInt(query.Get("Expires"), 10, 64)
	return err == nil && expires < now.Unix()
}
