package rfsmock

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

type pageInfo struct {
	NextMarker   *string `json:"next_marker"`
	CurrentCount int     `json:"current_count"`
}

// page answers a list call with the part of items that its marker and limit select, under the given field.
func page[T any](c *call, field string, items []T) (any, error) {
	limit, err := strconv.Atoi(cmp.Or(c.query.Get("limit"), "1000"))
	if err != nil || limit < 10 || limit > 1000 {
		return nil, invalid.with("limit must be a number from 10 to 1000")
	}
	limit = min(limit, cmp.Or(c.config.PageSize, limit))

	// A marker counts from the end, so that it stays true when newer items arrive at the front.
	if marker := c.query.Get("marker"); marker != "" {
		digits, ours := strings.CutPrefix(marker, markerPrefix)
		left, err := strconv.Atoi(digits)
		if !ours || err != nil || left < 0 {
			return nil, invalid.with("marker is not one that this call returned")
		}
		items = items[max(len(items)-left, 0):]
	}
	shown := append([]T{}, items[:min(limit, len(items))]...)
	body := map[string]any{field: shown}
	if left := len(items) - len(shown); left > 0 {
		body["page_info"] = pageInfo{NextMarker: new(markerPrefix + strconv.Itoa(left)), CurrentCount: len(shown)}
	} else if !c.config.Readings.NoFinalPageInfo {
		body["page_info"] = pageInfo{CurrentCount: len(shown)}
	}
	return body, nil
}

// markerPrefix holds characters that a client has to escape.
const markerPrefix = "left+/="

// sortedPage is page for a list that takes sort parameters. Its items are given oldest first.
func sortedPage[T any](c *call, field string, items []T) (any, error) {
	keys, directions := c.query["sort_key"], c.query["sort_dir"]
	unsupported := func(key string) bool { return key != "create_time" }
	switch {
	case len(keys) != len(directions) || slices.ContainsFunc(keys, unsupported):
		return nil, invalid.with("sort_key must be create_time, and come with one sort_dir")
	case len(directions) == 0 || directions[0] == "desc":
		slices.Reverse(items)
	case directions[0] != "asc":
		return nil, invalid.with("sort_dir must be asc or desc")
	}
	return page(c, field, items)
}

// filter is a list's filter parameter: for each key, the values that it may have.
type filter map[string][]string

// parseFilter reads "a==x|a==y,b==z". RFS drops a filter that holds a semicolon.
func parseFilter(c *call, keys ...string) (filter, error) {
	text := c.query.Get("filter")
	parsed := filter{}
	if text == "" || strings.Contains(text, ";") {
		return parsed, nil
	}
	for group := range strings.SplitSeq(text, ",") {
		key, _, _ := strings.Cut(group, "==")
		if !slices.Contains(keys, key) || parsed[key] != nil {
			return nil, invalid.with("filter takes each of %s once, and got %q", strings.Join(keys, ", "), key)
		}
		for term := range strings.SplitSeq(group, "|") {
			value, ok := strings.CutPrefix(term, key+"==")
			if !ok {
				return nil, invalid.with("filter term %q is not of the form %s==value", term, key)
			}
			parsed[key] = append(parsed[key], value)
		}
	}
	return parsed, nil
}

func (f filter) allows(key, value string) bool {
	return f[key] == nil || slices.Contains(f[key], value)
}

// fits reports whether a value meets a criterion. The empty criterion fits any.
func fits(criterion, value string) bool { return criterion == "" || criterion == value }

// unordered returns items whose order RFS does not promise. The seed keeps pages of one list consistent.
func unordered[T any](c *call, seed int, items []T) []T {
	if !c.config.Readings.ShuffledOrder {
		return items
	}
	items = slices.Clone(items)
	slices.Reverse(items)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(items), func(i, j int) {
		items[i], items[j] = items[j], items[i]
	})
	return items
}
