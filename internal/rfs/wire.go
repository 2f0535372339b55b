package rfs

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// value reads a field that RFS leaves out when it is empty, false or zero.
func value[T any](field *T) T {
	if field == nil {
		var zero T
		return zero
	}
	return *field
}

// optional leaves an empty field out of a request.
func optional[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// optionalList leaves an empty list out of a request.
func optionalList(list []string) *[]string {
	if len(list) == 0 {
		return nil
	}
	return &list
}

// enum reads one of the SDK's enumerations, which may be absent or hold a value that the SDK does not know.
func enum[E interface{ Value() string }](field *E) string {
	return value(field).Value()
}

// setEnum sets a field to one of the SDK's enumerations, of which each request has its own type. Empty text leaves
// the field out.
func setEnum[E any, Text ~string](field **E, text Text) {
	if text != "" {
		_ = json.Unmarshal([]byte(strconv.Quote(string(text))), field) // these types take any string
	}
}

// timestamp reads a time. One that is absent or malformed is the zero time.
func timestamp(field *string) time.Time {
	t, _ := time.Parse(time.RFC3339, value(field))
	return t
}

// each converts the items of a list.
func each[Wire, Item any](list *[]Wire, convert func(Wire) Item) []Item {
	var items []Item
	for _, item := range value(list) {
		items = append(items, convert(item))
	}
	return items
}

// agencyNameOrURN sorts an agency into the one of two request fields that takes it.
func agencyNameOrURN(agency string) (name, urn *string) {
	if strings.Contains(agency, ":agency:") {
		return nil, &agency
	}
	return optional(agency), nil
}
