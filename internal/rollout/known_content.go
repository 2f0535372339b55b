package rollout

import (
	"context"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// knownContent finds the template and the values behind a revision, of which the ledger has only digests.
type knownContent struct {
	set      *Set
	versions []contentVersion
	pool     valuePool
}

// contentVersion is content that the set has, had or is to have.
type contentVersion struct {
	Fingerprint
	template *template.Template
}

// requestedContent knows the content of a request, and asks RFS for nothing.
func (s *Set) requestedContent(request Request) *knownContent {
	c := &knownContent{set: s, pool: valuePool{}}
	if source := request.Source; source != nil {
		c.addVersion(source.Fingerprint, source.Template)
		c.pool.add(source.Fingerprint.Vars, converted(source.Template, source.Values))
	}
	for _, spec := range request.Instances {
		c.pool.add(spec.Overrides.digests, spec.Overrides.values)
	}
	return c
}

func (c *knownContent) addVersion(fingerprint Fingerprint, t *template.Template) {
	c.versions = append(c.versions, contentVersion{fingerprint, t})
}

// addHeld reads the set's template, and adds it with each set of values that it is known to have had.
func (c *knownContent) addHeld(ctx context.Context, request Request) error {
	s := c.set
	held, err := s.readContent(ctx)
	if err != nil {
		return err
	}
	recorded := s.Ledger.content
	if deploys := request.Source != nil; deploys && !held.Equal(recorded) {
		if err := s.checkNotRedeployed(ctx); err != nil {
			return err
		}
	}
	values, err := content.ParseHeld(s.Metadata.Vars)
	if err != nil {
		return err
	}
	if hasRecordedTemplate := s.Template != nil && held.Template == recorded.Template; !hasRecordedTemplate {
		return nil
	}

	c.pool.addHeld(s.Template, values, recorded.Vars)
	c.addVersion(recorded, s.Template)
	if former := s.Ledger.former; former != nil && former.Template == held.Template {
		c.addVersion(*former, s.Template)
	}
	for i, earlier := range request.EarlierValues {
		c.pool.addHeld(s.Template, earlier, nil)
		if isSetsOwn := i == 0; isSetsOwn {
			c.addVersion(NewFingerprint(held.Template, s.Template, earlier), s.Template)
		}
	}
	return nil
}

// find returns the zero value if the content is not at hand. It asks RFS for overrides only as a last resort.
func (c *knownContent) find(ctx context.Context, pair Pair, revision *Revision) (Deployed, error) {
	if revision == nil {
		return Deployed{}, nil
	}
	i := slices.IndexFunc(c.versions, func(version contentVersion) bool {
		return version.Unread == "" && version.revision(revision.Overrides).equal(*revision)
	})
	if i < 0 {
		return Deployed{}, nil
	}
	digests := c.versions[i].with(revision.Overrides).Vars
	values, missing := c.pool.find(digests)
	if missing != "" && c.set.Metadata != nil {
		overrides, err := c.set.readOverrideValues(ctx, pair)
		if err != nil {
			return Deployed{}, rfs.UnlessNotFound(err)
		}
		c.pool.addHeld(c.set.Template, overrides, revision.Overrides)
		values, missing = c.pool.find(digests)
	}
	if missing != "" {
		return Deployed{}, nil
	}
	return Deployed{Template: c.versions[i].template, Values: values, secrets: digests.secrets()}, nil
}
