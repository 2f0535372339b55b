package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// CheckInterim makes sure that the interim content of a plan can be sent. It reads RFS only if there is any.
func (s *Set) CheckInterim(ctx context.Context, request Request, operations []Operation) error {
	pool := valuePool{}
	for _, op := range operations {
		if op.Interim == nil {
			continue
		}
		if _, err := s.interimSource(ctx, request, op, pool); err != nil {
			return err
		}
	}
	return nil
}

// interimSource returns the interim content of an operation. The pool keeps old values for later operations.
func (s *Set) interimSource(ctx context.Context, request Request, op Operation, pool valuePool) (*Source, error) {
	pair := op.Pairs()[0]
	overrides := request.Instances[pair].Overrides
	pool.add(request.Source.Fingerprint.Vars, request.Source.Values)
	pool.add(overrides.digests, overrides.values)
	if op.Restates {
		if err := s.gatherOldValues(ctx, request, op, pool); err != nil {
			return nil, err
		}
	}

	values, missing := pool.find(op.Interim.Vars)
	switch {
	case missing != "":
		return nil, s.unsafe(request, pair, fmt.Errorf("neither state nor RFS shows its value of %q", missing))
	case len(values.Encode()) > template.MaxInlineBytes:
		return nil, s.unsafe(request, pair, errors.New("its values are too large to be sent inline"))
	case op.Interim.sameTemplate(request.Source.Fingerprint):
		return request.Source.with(*op.Interim, values), nil
	}
	held, err := content.Held{Template: s.Template, Vars: rfs.Vars{Body: values.Encode()}}.Content()
	if err == nil {
		err = held.CheckDeployable(request.ArtifactBucket)
	}
	if err != nil {
		return nil, s.unsafe(request, pair, err)
	}
	pack := func(ctx context.Context) (rfs.Payload, error) {
		return held.Payload(ctx, s.Client, request.ArtifactBucket)
	}
	return &Source{Fingerprint: *op.Interim, Values: values, Pack: pack}, nil
}

// gatherOldValues adds to the pool the values that an instance runs with. It asks RFS for the instance's overrides
// only as a last resort, since RFS may hide them.
func (s *Set) gatherOldValues(ctx context.Context, request Request, op Operation, pool valuePool) error {
	have := s.Ledger.Inventory()
	held, err := s.readContent(ctx)
	if err != nil {
		return err
	}
	if have.Fingerprint.Unread == "" && held.Template != have.Fingerprint.Template {
		return errDeployedElsewhere
	}
	declarations := s.Template
	if have.Fingerprint.Template == "" {
		declarations = nil // The ledger's digests were made without it.
	}
	for _, values := range request.EarlierValues {
		pool.addHeld(declarations, values, nil)
	}
	vars, err := content.ParseHeld(s.Metadata.Vars)
	if err != nil {
		return err
	}
	pool.addHeld(declarations, vars, have.Fingerprint.Vars)
	if _, missing := pool.find(op.Interim.Vars); missing == "" {
		return nil
	}
	pair := op.Pairs()[0]
	overrides, err := s.readOverrideValues(ctx, pair)
	pool.addHeld(declarations, overrides, have.Instances[pair].Revision.Overrides)
	return err
}

// with returns the source's template with other values.
func (s *Source) with(fingerprint Fingerprint, values template.Values) *Source {
	pack := func(ctx context.Context) (rfs.Payload, error) {
		payload, err := s.Pack(ctx)
		payload.VarsBody = values.Encode()
		if !fingerprint.PassesOn(payload.VarsURI) {
			payload.VarsURI = ""
		}
		return payload, err
	}
	return &Source{Fingerprint: fingerprint, Values: values, Pack: pack}
}

// unsafe explains why an instance cannot take the route that the planner found for it.
func (s *Set) unsafe(request Request, pair Pair, cause error) error {
	p := planner{have: s.Ledger.Inventory(), wanted: request.Instances}
	return p.noRoute(pair, cause)
}
