package rollout

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxAccountListSize is the size, in bytes, of the largest account list that RFS takes.
const MaxAccountListSize = 100 << 10

// AccountID matches the id of an account, which Huawei Cloud also calls a domain id.
var AccountID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// separators are what spreadsheets and people put around ids, none of which an id can hold.
const separators = ",;\t \"'\u00a0\u3000，；、"

func isSeparator(r rune) bool { return strings.ContainsRune(separators, r) }

// ParseAccounts reads a list of account ids, separated by commas or line breaks. Anything else in
// it is an error: an id that was skipped would have its instances deleted.
func ParseAccounts(data []byte) ([]string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	var accounts []string
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(lines, "\n") {
		for field := range strings.FieldsFuncSeq(line, isSeparator) {
			id := strings.ToLower(field)
			if !AccountID.MatchString(id) {
				return nil, fmt.Errorf("line %d: %.40q is not an account id of 32 hexadecimal digits; the file must "+
					"hold nothing but ids, with no heading", i+1, field)
			}
			accounts = append(accounts, id)
		}
	}
	if len(accounts) == 0 {
		return nil, errors.New("the file is empty, as after a failed export; to list no account, " +
			"set domain_ids = [] instead")
	}
	return accounts, nil
}
