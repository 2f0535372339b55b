package rfs

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	goversion "github.com/hashicorp/go-version"
)

// Version is the metadata of one version of a library entry.
type Version struct {
	Number      string // V1, V2 and so on for a template, otherwise a semantic version
	Description string
	CreatedAt   time.Time
	// Source is how a template names a module's version, or a provider. Listings leave it out.
	Source string
	// FunctionURN is the FunctionGraph function behind a provider's version.
	FunctionURN string
}

// Draft is a version that is yet to be made.
type Draft struct {
	Number      string // none for a template, whose versions RFS numbers
	Description string
	// Body is the text of a template or a policy, or the URN of a provider's function. URI is a link in its place,
	// and the only way to give a module.
	Body, URI string
	// Matches reports whether content that RFS returns is the draft's. It is nil if the caller could not read the URI.
	Matches func(content []byte) bool
}

func (d Draft) isZero() bool { return d.Body == "" && d.URI == "" }

// AddVersion makes a version and returns its number. One that exists is ErrNameTaken.
func (l Library[D]) AddVersion(ctx context.Context, entry Ref, draft Draft) (string, error) {
	before, err := l.Versions(ctx, entry)
	if err != nil {
		return "", err
	}
	if _, taken := FindVersion(before, draft.Number); taken {
		return "", versionTaken(entry, draft.Number)
	}
	// RFS numbers the versions of a template itself, and so would accept the same draft twice.
	unique := draft.Number != ""
	number, err := l.client.create(ctx, unique,
		func(ctx context.Context) (string, error) { return l.calls.AddVersion(ctx, entry, draft) },
		func(ctx context.Context) (string, error) { return l.findDraft(ctx, entry, draft, before) })
	return number, l.detectOtherID(ctx, entry, err)
}

func versionTaken(entry Ref, number string) error {
	return fmt.Errorf("version %s of %w", number, nameTaken(entry.Name))
}

// findDraft returns the number of the version that a draft became, if there is one that is not in before.
func (l Library[D]) findDraft(ctx context.Context, entry Ref, draft Draft, before []Version) (string, error) {
	versions, err := l.Versions(ctx, entry)
	if err != nil {
		return "", err
	}
	for _, version := range versions {
		existed := slices.ContainsFunc(before, version.same)
		numberFits := draft.Number == "" || draft.Number == version.Number
		if existed || !numberFits || version.Description != draft.Description {
			continue
		}
		if draft.Matches == nil {
			return version.Number, nil
		}
		content, err := l.Content(ctx, entry, version.Number)
		if err != nil {
			return "", err
		}
		if draft.Matches(content) {
			return version.Number, nil
		}
	}
	if _, taken := FindVersion(versions, draft.Number); taken {
		return "", versionTaken(entry, draft.Number)
	}
	return "", nil
}

// same goes by the time too, because the number of a deleted version can be used again.
func (v Version) same(other Version) bool {
	return v.Number == other.Number && v.CreatedAt.Equal(other.CreatedAt)
}

// Version reads a version's metadata.
func (l Library[D]) Version(ctx context.Context, entry Ref, number string) (Version, error) {
	version, err := l.calls.Version(ctx, entry, number)
	return version, l.detectOtherID(ctx, entry, err)
}

// Versions lists an entry's versions, from the lowest number to the highest.
func (l Library[D]) Versions(ctx context.Context, entry Ref) ([]Version, error) {
	versions, err := Collect(l.calls.Versions(ctx, entry))
	order := make(map[string]*goversion.Version, len(versions))
	for _, version := range versions {
		order[version.Number] = version.precedence()
	}
	slices.SortFunc(versions, func(a, b Version) int {
		return cmp.Or(order[a.Number].Compare(order[b.Number]), a.CreatedAt.Compare(b.CreatedAt))
	})
	return versions, l.detectOtherID(ctx, entry, err)
}

// precedence reads V10 as 10.0.0, and a number that it does not understand as the lowest.
func (v Version) precedence() *goversion.Version {
	parsed, err := goversion.NewVersion(strings.TrimPrefix(v.Number, "V"))
	if err != nil {
		return goversion.Must(goversion.NewVersion("0"))
	}
	return parsed
}

// Content fetches what a version holds: a template or a policy as text or as a zip, a module's zip, or the URN of a
// provider's function.
func (l Library[D]) Content(ctx context.Context, entry Ref, number string) ([]byte, error) {
	content, err := l.calls.Content(ctx, entry, number)
	return content, l.detectOtherID(ctx, entry, err)
}

// DeleteVersion deletes a version. One that is gone already is a success.
func (l Library[D]) DeleteVersion(ctx context.Context, entry Ref, number string) error {
	return UnlessNotFound(l.detectOtherID(ctx, entry, l.calls.DeleteVersion(ctx, entry, number)))
}

// FindVersion picks a version by its number.
func FindVersion(versions []Version, number string) (Version, bool) {
	i := slices.IndexFunc(versions, func(version Version) bool { return version.Number == number })
	if i < 0 {
		return Version{}, false
	}
	return versions[i], true
}

// NextVersion is the semantic version that follows a sorted list: 1.0.0, or the highest with its patch number raised.
func NextVersion(versions []Version) string {
	if len(versions) == 0 {
		return "1.0.0"
	}
	highest := versions[len(versions)-1].precedence().Segments64()
	return fmt.Sprintf("%d.%d.%d", highest[0], highest[1], highest[2]+1)
}

const maxVersionLength = 128

var semanticVersion = regexp.MustCompile(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}` +
	`(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)

// ValidateVersion checks the number of a hook's, a module's or a provider's version.
func ValidateVersion(number string) error {
	if len(number) > maxVersionLength {
		return fmt.Errorf("a version has at most %d characters, and this one has %d", maxVersionLength, len(number))
	}
	if !semanticVersion.MatchString(number) {
		return fmt.Errorf("%q is not a semantic version such as 1.0.0", number)
	}
	return nil
}
