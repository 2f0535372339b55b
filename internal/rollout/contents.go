package rollout

import (
	"context"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// contents finds the template and the values behind a revision, of which the ledger has only digests.
type contents struct {
	set        *Set
	candidates []candidate
	pool       valuePool
}

// candidate is content that the set has, had or is to have.
type candidate struct {
	Fingerprint
	template *template.Template
}

func (s *Set) knownContents(ctx context.Context, request Request, needsHeld bool) (*contents, error) {
	c := &contents{set: s, pool: valuePool{}}
	if source := request.Source; source != nil {
		c.candidates = append(c.candidates, candidate{source.Fingerprint, source.Template})
		c.pool.add(source.Fingerprint.Vars, converted(source.Template, source.Values))
	}
	for _, spec := range request.Instances {
		c.pool.add(spec.Overrides.digests, spec.Overrides.values)
	}
	if !needsHeld {
		return c, nil
	}
	held, err := s.readContent(ctx)
	if err != nil {
		return nil, err
	}
	recorded := s.Ledger.content
	if deploys := request.Source != nil; deploys && !held.Equal(recorded) {
		if err := s.checkNotRedeployed(ctx); err != nil {
			return nil, err
		}
	}
	values, err := content.ParseHeld(s.Metadata.Vars)
	if err != nil || s.Template == nil || held.Template != recorded.Template {
		return c, err
	}
	c.pool.addHeld(s.Template, values, recorded.Vars)
	c.candidates = append(c.candidates, candidate{recorded, s.Template})
	if former := s.Ledger.former; former != nil && former.Template == held.Template {
		c.candidates = append(c.candidates, candidate{*former, s.Template})
	}
	for i, earlier := range request.EarlierValues {
		c.pool.addHeld(s.Template, earlier, nil)
		if isSetsOwn := i == 0; isSetsOwn {
			c.candidates = append(c.candidates, candidate{
				NewFingerprint(held.Template, s.Template, earlier), s.Template,
			})
		}
	}
	return c, nil
}

// find returns the zero value if the content is not at hand. It asks RFS for overrides only as a last resort.
func (c *contents) find(ctx context.Context, pair Pair, revision *Revision) (Deployed, error) {
	if revision == nil {
		return Deployed{}, nil
	}
	i := slices.IndexFunc(c.candidates, func(candidate candidate) bool {
		return candidate.Unread == "" && candidate.revision(revision.Overrides).equal(*revision)
	})
	if i < 0 {
		return Deployed{}, nil
	}
	digests := c.candidates[i].with(revision.Overrides).Vars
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
	return Deployed{Template: c.candidates[i].template, Values: values, secrets: digests.secrets()}, nil
}
