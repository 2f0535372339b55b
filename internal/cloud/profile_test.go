package cloud

import (
	"strings"
	"testing"
)

const withPair = `"current": "a", "profiles": [{"name": "a", "accessKeyId": "x", "secretAccessKey": "y"}]`

var unusableProfiles = map[string]string{
	`{"authEncrypt": "true", ` + withPair + `}`: "--cli-auth-encrypt=false",
	`{"authEncrypt": true, ` + withPair + `}`:   "encrypted",

	`{"current": "a", "profiles": [{"name": "a", "mode": "SSO", "ssoAuth": null}]}`: "hcloud configure sso",
	`{"current": "a", "profiles": [{"name": "a", "accessKeyId": "x"}]}`:             "has no keys",
	`{"current": "a", "profiles": [{"name": "b"}, null]}`:                           `no profile "a", only ["b"`,
	`{"profiles": []}`:  "no profile is current",
	"[default]\nak = x": "not a KooCLI configuration file",
}

func signInWith(text string) error {
	found, err := parseProfile([]byte(text), "")
	if err != nil {
		return err
	}
	_, err = found.identity()
	return err
}

func TestUnusableProfilesSayWhy(t *testing.T) {
	t.Parallel()
	for text, want := range unusableProfiles {
		if err := signInWith(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func FuzzProfile(f *testing.F) {
	f.Add(`{` + withPair + `}`)
	for text := range unusableProfiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := parseProfile([]byte(text), "")
		if err != nil {
			return
		}
		who, err := found.identity()
		if err != nil {
			return
		}
		if keys, _ := who(t.Context()); keys.accessKey == "" || keys.secretKey == "" {
			t.Error("a profile without a whole pair of keys was accepted")
		}
	})
}
