package rfsmock

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// version is one version of a library entry. It never changes.
type version struct {
	number, description string
	created             time.Time

	content     *template // also a policy's files, or a module's
	policy      *policy
	functionURN string
}

// versionID is the field for a version that RFS has numbered.
const versionID = "version_id"

var semanticVersionPattern = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)` +
	`(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)

func (e *entry) version(number string) *version {
	if i := slices.IndexFunc(e.versions, func(v *version) bool { return v.number == number }); i >= 0 {
		return e.versions[i]
	}
	return nil
}

// versionFields are those of a request that makes a version.
func (f *family) versionFields() []string {
	names := append([]string{f.versionDescriptionField}, f.contentFields...)
	if f.numberField != versionID {
		names = append(names, f.numberField)
	}
	return names
}

func (f *family) createVersion(s *Server, c *call) (any, error) {
	// A template's id is in the query even here.
	guard, idInQuery := []string{f.idField()}, ""
	if f == templateFamily {
		guard, idInQuery = nil, c.query.Get(f.idField())
	}
	body, err := decodeFields(c, guard, f.versionFields())
	if err != nil {
		return nil, err
	}
	e, err := f.find(c, cmp.Or(body[f.idField()], idInQuery))
	if err != nil {
		return nil, err
	}
	if err := f.addVersion(s, c, e, body); err != nil {
		return nil, err
	}
	if f.numberField != versionID {
		return nil, nil // the caller chose the number
	}
	return map[string]string{versionID: e.versions[0].number}, nil
}

func (f *family) addVersion(s *Server, c *call, e *entry, body fields) error {
	number, err := f.newNumber(c, e, body[f.numberField])
	if err != nil {
		return err
	}
	v := &version{number: number, description: body[f.versionDescriptionField], created: s.now()}
	if err := cmp.Or(checkDescription(f.versionDescriptionField, v.description), f.load(s, c, body, v)); err != nil {
		return err
	}
	if f.versionQuota > 0 && len(e.versions) >= f.versionQuota {
		return forbidden.with("The %s has reached its quota of %d versions", f.noun, f.versionQuota)
	}
	e.versions = slices.Insert(e.versions, 0, v)
	return nil
}

func (f *family) newNumber(c *call, e *entry, chosen string) (string, error) {
	if f.numberField == versionID {
		// The highest plus one, so the id of a newest version that was deleted is used again.
		highest := 0
		if len(e.versions) > 0 {
			highest, _ = strconv.Atoi(strings.TrimPrefix(e.versions[0].number, "V"))
		}
		return fmt.Sprintf("V%d", highest+1), nil
	}
	err := cmp.Or(
		checkLength(f.numberField, chosen, 5, 128),
		checkPattern(f.numberField, chosen, semanticVersionPattern, invalid),
	)
	if err != nil {
		return "", err
	}
	if c.config.Readings.VersionSuffixesRefused && strings.ContainsAny(chosen, "-+") {
		return "", invalid.with("%s must be three numbers", f.numberField)
	}
	if e.version(chosen) == nil {
		return chosen, nil
	}
	taken := conflict
	if f != providerFamily { // the only family for which the status is documented
		taken = c.either(conflict, invalid)
	}
	return "", taken.with("Version %s exists already", chosen)
}

// either chooses between two refusals where RFS does not document the status.
func (c *call) either(likelier, other refusal) refusal {
	if c.config.Readings.OtherLibraryStatuses {
		return other
	}
	return likelier
}

func (f *family) findVersion(c *call) (*entry, *version, error) {
	e, err := f.findByQuery(c)
	if err != nil {
		return nil, nil, err
	}
	v := e.version(c.PathValue("version"))
	if v == nil {
		return nil, nil, notFound.with("The %s %s has no version %s", f.noun, e.name, c.PathValue("version"))
	}
	return e, v, nil
}

func (f *family) listVersions(_ *Server, c *call) (any, error) {
	e, err := f.findByQuery(c)
	if err != nil {
		return nil, err
	}
	var shown []map[string]any
	for _, v := range e.versions {
		shown = append(shown, f.versionMetadata(c, e, v, true))
	}
	return f.page(c, "versions", shown)
}

func (f *family) showVersionMetadata(_ *Server, c *call) (any, error) {
	e, v, err := f.findVersion(c)
	if err != nil {
		return nil, err
	}
	return f.versionMetadata(c, e, v, false), nil
}

func (f *family) versionMetadata(c *call, e *entry, v *version, listed bool) map[string]any {
	shown := map[string]any{
		f.idField(): e.id, f.nameField(): e.name,
		f.numberField: v.number, f.versionDescriptionField: v.description, "create_time": f.formatTime(v.created),
	}
	if f.showVersion != nil {
		f.showVersion(c, e, v, shown, listed)
	}
	return withoutEmpty(shown)
}

func (f *family) showContent(s *Server, c *call) (any, error) {
	_, v, err := f.findVersion(c)
	if err != nil {
		return nil, err
	}
	return s.redirectToTemplate(v.content)
}

func (f *family) deleteVersion(_ *Server, c *call) (any, error) {
	e, v, err := f.findVersion(c)
	if err == nil && f.checkDeletion != nil {
		err = f.checkDeletion(c, e, v)
	}
	if err != nil {
		return nil, err
	}
	e.versions = slices.DeleteFunc(e.versions, func(other *version) bool { return other == v })
	return nil, nil
}

// loadPackage gets the policy or the module behind a URI, whose pattern captures the file's extension.
func (s *Server) loadPackage(c *call, field, uri string, pattern *regexp.Regexp) (*template, error) {
	if err := checkURI(field, uri, pattern, invalid); err != nil {
		return nil, err
	}
	data, err := s.readURI(c.project, uri)
	if err != nil {
		return nil, invalid.with("%s cannot be read: %v", field, err)
	}
	if extension := pattern.FindStringSubmatch(uri)[1]; extension != "zip" {
		return singleFile("main."+extension, data), nil
	}
	files, err := unzip(data)
	if err != nil {
		return nil, invalid.with("The zip is invalid: %v", err)
	}
	return &template{name: zipName, data: data, files: files}, nil
}
