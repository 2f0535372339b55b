package rfsmock

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

// family describes one of the four libraries, whose calls differ in little but spelling.
type family struct {
	noun  string // starts the names of its fields: hook_name, hook_id
	title string // in the names of its operations: CreatePrivateHook
	path  string
	// entryQuota (per account) and versionQuota (per entry) are 0 where RFS gives none.
	entryQuota, versionQuota int
	checkName                func(field, name string) error
	formatTime               func(time.Time) string

	// The fields of a version. RFS numbers the versions if numberField is versionID.
	numberField, versionDescriptionField string
	contentFields                        []string
	// load checks the content fields and stores what they give.
	load func(*Server, *call, fields, *version) error
	// contentOperation and contentPath name the call that returns it. They are empty if there is none.
	contentOperation, contentPath string

	// The rest may be left out.

	// createFields and updateFields are further fields of an entry, which configure checks and stores.
	createFields, updateFields []string
	configure                  func(*call, fields, *entry) error
	// startsEmpty reports whether a create makes no version.
	startsEmpty func(*call, fields) bool
	// keepsDescription reports whether an update cannot empty the description.
	keepsDescription func(Readings) bool
	// checkDeletion refuses to delete a version that has to stay.
	checkDeletion func(*call, *entry, *version) error
	// showEntry and showVersion add the family's own fields to a listed or a single object.
	showEntry   func(c *call, e *entry, shown map[string]any, listed bool)
	showVersion func(c *call, e *entry, v *version, shown map[string]any, listed bool)
}

// entry is a template, a hook, a module or a provider.
type entry struct {
	id, name, description string
	created, updated      time.Time
	versions              []*version // newest first

	defaultVersion        string             // of a hook
	configuration         *hookConfiguration // of a hook
	agencyName, agencyURN string             // of a provider
}

// libraries holds a project's entries, newest first.
type libraries map[*family][]*entry

func (l libraries) entry(f *family, name string) *entry {
	if i := slices.IndexFunc(l[f], func(e *entry) bool { return e.name == name }); i >= 0 {
		return l[f][i]
	}
	return nil
}

var libraryOperations = slices.Concat(
	hookFamily.operations(), moduleFamily.operations(), providerFamily.operations(), templateFamily.operations(),
)

func (f *family) operations() []operation {
	entryPath := f.path + "/{name}"
	versionPath := entryPath + "/versions/{version}"
	created := http.StatusCreated
	if f == templateFamily {
		created = http.StatusOK
	}
	operations := []operation{
		{"Create" + f.title, "POST " + f.path, created, f.create},
		{"List" + f.title + "s", "GET " + f.path, 200, f.list},
		{"Show" + f.title + "Metadata", "GET " + entryPath + "/metadata", 200, f.show},
		{"Update" + f.title + "Metadata", "PATCH " + entryPath + "/metadata", 204, f.update},
		{"Delete" + f.title, "DELETE " + entryPath, 204, f.delete},
		{"Create" + f.title + "Version", "POST " + entryPath + "/versions", created, f.createVersion},
		{"List" + f.title + "Versions", "GET " + entryPath + "/versions", 200, f.listVersions},
		{"Show" + f.title + "VersionMetadata", "GET " + versionPath + "/metadata", 200, f.showVersionMetadata},
		{"Delete" + f.title + "Version", "DELETE " + versionPath, 204, f.deleteVersion},
	}
	if f.contentOperation != "" {
		content := operation{f.contentOperation, "GET " + versionPath + f.contentPath, 307, f.showContent}
		operations = append(operations, content)
	}
	return operations
}

func (f *family) nameField() string        { return f.noun + "_name" }
func (f *family) idField() string          { return f.noun + "_id" }
func (f *family) descriptionField() string { return f.noun + "_description" }

// fields is the body of a library call. Every field is a string, apart from a hook's configuration, which stays JSON.
type fields map[string]string

// decodeFields refuses any field that is not allowed, and drops those that are null.
func decodeFields(c *call, allowed ...[]string) (fields, error) {
	var raw map[string]json.RawMessage
	if err := c.decode(&raw); err != nil {
		return nil, err
	}
	body := fields{}
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		text := string(raw[name])
		switch {
		case !slices.Contains(slices.Concat(allowed...), name):
			return nil, unknownField.with("Unrecognized parameter %q", name)
		case text == "null":
			continue
		case name != configurationField:
			if err := json.Unmarshal(raw[name], &text); err != nil {
				return nil, badJSON.with("%s must be a string", name)
			}
		}
		body[name] = text
	}
	return body, nil
}

// find returns the entry that the path names, if it has the id that the caller may have sent.
func (f *family) find(c *call, id string) (*entry, error) {
	name := c.PathValue("name")
	if err := f.checkName(f.nameField(), name); err != nil {
		return nil, err
	}
	e := c.project.libraries.entry(f, name)
	if e == nil {
		return nil, notFound.with("The %s %s does not exist", f.noun, name)
	}
	return e, checkGuard(f.idField(), id, e.id, invalid)
}

func (f *family) findByQuery(c *call) (*entry, error) {
	return f.find(c, c.query.Get(f.idField()))
}

func (f *family) create(s *Server, c *call) (any, error) {
	body, err := decodeFields(c, []string{f.nameField(), f.descriptionField()}, f.createFields, f.versionFields())
	if err != nil {
		return nil, err
	}
	e := &entry{
		id:          uuid.NewString(),
		name:        body[f.nameField()],
		description: body[f.descriptionField()],
		created:     s.now(),
		updated:     s.now(),
	}
	err = cmp.Or(f.checkName(f.nameField(), e.name), checkDescription(f.descriptionField(), e.description))
	if err != nil {
		return nil, err
	}
	if empty := f.startsEmpty != nil && f.startsEmpty(c, body); !empty {
		if err := f.addVersion(s, c, e, body); err != nil {
			return nil, err
		}
	}
	if f.configure != nil {
		if err := f.configure(c, body, e); err != nil {
			return nil, err
		}
	}
	entriesIn := func(p *project) int { return len(p.libraries[f]) }
	switch {
	case c.project.libraries.entry(f, e.name) != nil:
		return nil, conflict.with("The %s %s exists already", f.noun, e.name)
	case f.entryQuota > 0 && s.countInAccount(c.account, entriesIn) >= f.entryQuota:
		return nil, forbidden.with("The account has reached its quota of %d %ss", f.entryQuota, f.noun)
	}
	if c.project.libraries == nil {
		c.project.libraries = libraries{}
	}
	c.project.libraries[f] = slices.Insert(c.project.libraries[f], 0, e)

	answer := map[string]any{f.idField(): e.id}
	switch f {
	case templateFamily:
		answer[versionID] = e.versions[0].number
	case providerFamily:
		answer["provider_source"] = providerSource(e)
	}
	return answer, nil
}

func (f *family) list(_ *Server, c *call) (any, error) {
	var shown []map[string]any
	for _, e := range c.project.libraries[f] {
		shown = append(shown, f.metadata(c, e, true))
	}
	return f.page(c, f.noun+"s", shown)
}

// page answers a list call whose items are newest first.
func (f *family) page(c *call, field string, items []map[string]any) (any, error) {
	if f == templateFamily { // whose lists take no sort parameters
		return page(c, field, items)
	}
	slices.Reverse(items)
	sortGiven := c.query.Has("sort_key") || c.query.Has("sort_dir")
	if f == moduleFamily && c.config.Readings.ModulesOldestFirst && !sortGiven {
		return page(c, field, items)
	}
	return sortedPage(c, field, items)
}

func (f *family) show(_ *Server, c *call) (any, error) {
	e, err := f.findByQuery(c)
	if err != nil {
		return nil, err
	}
	return f.metadata(c, e, false), nil
}

func (f *family) metadata(c *call, e *entry, listed bool) map[string]any {
	shown := map[string]any{
		f.idField(): e.id, f.nameField(): e.name, f.descriptionField(): e.description,
		"create_time": f.formatTime(e.created), "update_time": f.formatTime(e.updated),
	}
	if f.showEntry != nil {
		f.showEntry(c, e, shown, listed)
	}
	return withoutEmpty(shown)
}

func withoutEmpty(shown map[string]any) map[string]any {
	maps.DeleteFunc(shown, func(_ string, value any) bool { return value == "" })
	return shown
}

func (f *family) update(s *Server, c *call) (any, error) {
	body, err := decodeFields(c, []string{f.idField(), f.descriptionField()}, f.updateFields)
	if err != nil {
		return nil, err
	}
	e, err := f.find(c, body[f.idField()])
	if err != nil {
		return nil, err
	}
	delete(body, f.idField())
	if len(body) == 0 {
		return nil, nothingToChange.with("The request changes nothing")
	}

	changed := *e // a refused update changes nothing
	description, sent := body[f.descriptionField()]
	mayClear := f.keepsDescription == nil || !f.keepsDescription(c.config.Readings)
	switch {
	case !sent:
	case description != "" || mayClear:
		changed.description = description
	case c.config.Readings.EmptyDescriptionRefused:
		return nil, tooShort.with("%s must not be empty", f.descriptionField())
	}
	if err := checkDescription(f.descriptionField(), changed.description); err != nil {
		return nil, err
	}
	if f.updateFields != nil {
		if err := f.configure(c, body, &changed); err != nil {
			return nil, err
		}
	}
	changed.updated = s.now()
	*e = changed
	return nil, nil
}

func (f *family) delete(_ *Server, c *call) (any, error) {
	e, err := f.findByQuery(c)
	if err != nil {
		return nil, err
	}
	c.project.libraries[f] = slices.DeleteFunc(c.project.libraries[f], func(other *entry) bool { return other == e })
	return nil, nil
}
