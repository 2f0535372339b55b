package rfs

import (
	"fmt"
	"iter"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// paged lists the items of every page, converted. It fetches a page only when the items before it are used up, and
// ends after the first error.
func paged[Wire, Item any](
	convert func(Wire) Item, fetch func(marker *string) (*[]Wire, *model.PageInfo, error),
) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var none Item
		var marker string
		seen := map[string]bool{}
		for !seen[marker] {
			seen[marker] = true
			items, page, err := fetch(optional(marker))
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range value(items) {
				if !yield(convert(item), nil) {
					return
				}
			}
			if marker = value(value(page).NextMarker); marker == "" {
				return
			}
		}
		yield(none, fmt.Errorf("the listing does not end: RFS gave the page marker %q twice", marker))
	}
}

// Collect gathers a whole listing.
func Collect[Item any](listing iter.Seq2[Item, error]) ([]Item, error) {
	var items []Item
	for item, err := range listing {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
