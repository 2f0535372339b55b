package standin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// scalar makes up a value that suits the way it is used or, failing that, its name.
func (in inventor) scalar(shape *config.Shape, at place) cty.Value {
	switch {
	case at.index < len(shape.Sought):
		return shape.Sought[at.index]
	case shape.Type == cty.Bool:
		return cty.True
	case shape.Format == config.JSON:
		return cty.StringVal(in.document(shape.Content, at))
	case shape.Format == config.Base64:
		content := in.scalar(shape.Content, at)
		if content.Type() != cty.String {
			content = cty.StringVal(at.name)
		}
		return cty.StringVal(base64.StdEncoding.EncodeToString([]byte(content.AsString())))
	case shape.Format != "":
		at.name = string(shape.Format)
	}
	value := in.byName(at)
	switch {
	case shape.Type == cty.Number && value.Type() != cty.Number:
		at.name = "count"
		return in.byName(at)
	case value.Type() == cty.String:
		return cty.StringVal(withParts(value.AsString(), shape))
	}
	return value
}

// document returns JSON text that has whatever the template reads from it.
func (in inventor) document(content *config.Shape, at place) string {
	if !content.List && !readsFields(content) {
		return "{}"
	}
	in.pending = false
	value := in.invent(content, place{path: at.path, name: "item"})
	text, _ := ctyjson.Marshal(value, value.Type()) // an invented value is known, and of its own type
	return string(text)
}

// idFor returns an id that suits what the template does with those of a type.
func idFor(resource *config.Shape, random uuid.UUID) string {
	id := fieldOf(resource, "id")
	if id.Type == cty.Number {
		return fmt.Sprint(random.ID() >> 1) // within an int32
	}
	return withParts(random.String(), id)
}

// withParts lengthens a text until it has all the parts that the template splits it into.
func withParts(text string, shape *config.Shape) string {
	if shape.Separator == "" {
		return text
	}
	for strings.Count(text, shape.Separator)+1 < shape.Parts.Length {
		text += shape.Separator + stableUUID(text).String()
	}
	return text
}

// byName makes up a value from the words in the name of its attribute.
func (in inventor) byName(at place) cty.Value {
	random := stableUUID(in.id, at.path)
	words := strings.Split(at.name, "_")
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(word string) bool {
			return slices.Contains(words, word) || slices.Contains(words, word+"s")
		})
	}
	text := func(format string, args ...any) cty.Value { return cty.StringVal(fmt.Sprintf(format, args...)) }
	switch {
	case has("enable", "enabled", "is"):
		return cty.True
	case has("size", "count", "num"):
		return cty.NumberIntVal(1 + int64(random[0]%8))
	case at.name == "enterprise_project_id":
		return text("0") // the default project
	case has("id", "uuid") || has("port") && strings.HasPrefix(at.path, "/network/"):
		return text("%s", random)
	case has("port"):
		return cty.NumberIntVal(8000 + int64(random[0]))
	case has("ipv6") && has("cidr"):
		return text("2001:db8:%x::/64", random[:2])
	case has("ipv6"):
		return text("2001:db8:%x::1", random[:2])
	case has("cidr"):
		return text("10.%d.0.0/16", random[0])
	case has("ip", "ipv4", "vip", "address", "addresses"):
		return text("10.%d.%d.%d", random[0], random[1], 2+random[2]%250)
	case has("zone", "az") || has("name") && strings.HasSuffix(in.typeName, "_zones"):
		return text("cn-north-4%c", 'a'+at.index%26)
	case has("region"):
		return text("cn-north-4")
	case has("status"):
		return text("ACTIVE")
	case has("at", "time"):
		return text("2026-01-01T00:00:00Z")
	case has("json"):
		return text("{}")
	case has("url"):
		return text("https://%x.example.com", random[:4])
	case has("domain", "cname", "endpoint", "host"):
		return text("%x.example.com", random[:4])
	}
	return text("%s-%x", strings.Join(words, "-"), random[:4])
}
