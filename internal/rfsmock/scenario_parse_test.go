package rfsmock

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestABadScenarioNamesItsLine(t *testing.T) {
	const id = `id = "11111111111111111111111111111111"`
	for text, want := range map[string]string{
		`bucket "a" {`:                                                `Unclosed configuration block`,
		`bukket "logs" {}`:                                            `Did you mean "bucket"?`,
		`bucket "logs" { region = "mars" }`:                           `"mars" is none of these: ae-ad-1,`,
		`bucket "Logs" { region = "cn-east-3" }`:                      `Invalid name`,
		`bucket "v3.0" { region = "cn-east-3" }`:                      `The mock needs the name`,
		`rights = "readonly"`:                                         `deploy_by_plan, full, read_only`,
		`denied = ["Delete"]`:                                         `Unknown operation`,
		`unit "a" { id = "ou-1" }`:                                    `Invalid id`,
		`account "a" { id = 1 }`:                                      `Invalid id`,
		`account "mock-account" { ` + id + ` }`:                       `Not a member account`,
		`fail "huaweicloud_vpc" {}`:                                   `The argument "on" is required`,
		`fail "huaweicloud_vpc" { on = [] }`:                          `No operation`,
		`fail "huaweicloud_vpc.a" { on = ["read"] }`:                  `narrow it with where`,
		`fail "terraform_data" { on = ["create"] }`:                   `out of the mock's reach`,
		`hang "*" { on = ["plan"] }`:                                  `create, update, delete`,
		`drift "*" {}`:                                                `Give either set`,
		`drift "*" { set = "name" }`:                                  `Invalid set`,
		`drift "*" { stak = "a" }`:                                    `Did you mean "stack"?`,
		`drift "*" { account = "a" }`:                                 `No account block is named "a"`,
		`drift "*" { where = { tags = { a = 1 } } }`:                  `string required`,
		`readings { Masked = true }`:                                  `none of that name`,
		`readings { LateStatus = 3 }`:                                 `missing unit`,
		`readings { MaskedVars = "maybe" }`:                           `"MaskedVars=maybe"`,
		`account "a" { ` + id + " }\n" + `account "b" { ` + id + ` }`: `is also on line 2`,
	} {
		_, err := parseScenario("s.hcl", "# first line\n"+text+"\n", Readings{})
		place := fmt.Sprintf("s.hcl:%d,", 2+strings.Count(text, "\n"))
		if message := fmt.Sprint(err); !strings.HasPrefix(message, place) || !strings.Contains(message, want) {
			t.Errorf("%s: got %v, want %s and %q", text, err, place, want)
		}
	}
}

func TestAScenarioCanSetEveryReading(t *testing.T) {
	for field := range reflect.TypeFor[Readings]().Fields() {
		value := "1"
		switch field.Type {
		case reflect.TypeFor[bool]():
			value = "true"
		case reflect.TypeFor[time.Duration]():
			value = `"2s"`
		}
		parsed, err := parseScenario("s.hcl", fmt.Sprintf("readings { %s = %s }", field.Name, value), Readings{})
		if err != nil || reflect.ValueOf(parsed.readings).FieldByName(field.Name).IsZero() {
			t.Errorf("%s was not set: %v", field.Name, err)
		}
	}
}
