package rollout

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	first  = "0123456789abcdef0123456789abcdef"
	second = "fedcba9876543210fedcba9876543210"
)

func TestAccountListsReadAlikeHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + "\r\n" + second + "\r\n")
	for name, text := range map[string]string{
		"clean":                 first + "," + second,
		"Excel, CSV UTF-8":      "\ufeff" + first + ",\r\n" + second + ",\r\n,\r\n",
		"Excel, semicolons":     `"` + first + `";"` + second + `"` + "\r\n",
		"Excel for Mac":         first + "\r" + second + "\r",
		"Notepad, blank lines":  "\r\n " + first + ", \r\n\r\n" + strings.ToUpper(second),
		"Notepad, Unicode":      wide,
		"typed with Chinese on": first + "，" + second + "\u3000",
	} {
		if got, err := ParseAccounts([]byte(text)); err != nil || !slices.Equal(got, []string{first, second}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAccountListsHoldNothingButIDs(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"domain_id\r\n" + first:     `line 1: "domain_id" is not an account id`,
		first + "\r\n1.23457E+31":   `line 2: "1.23457E+31" is not an account id`,
		first + "\n\n" + second[1:]: "line 3:",
		"\ufeff\r\n":                "the file is empty",
	} {
		if _, err := ParseAccounts([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
