package eval

import "slices"

// scopedDeclaration is a declaration in one instance of its module.
type scopedDeclaration struct {
	scope       *scope
	declaration *declaration
}

// isDeferred reports whether Terraform reads a data source only during the apply, so that all it gives is unknown.
// That happens if it refers to a resource that changes, or if it or a module around it has one in depends_on.
func (c *comparison) isDeferred(data *Instance) bool {
	for _, name := range data.argumentNames() {
		for _, d := range data.scope.module.referredTo(data.declaration.arguments[name]) {
			if d.kind == resourceKind && c.isPending(data.scope, d) {
				return true
			}
		}
	}
	for i := data; i != nil; i = i.scope.call {
		if c.readsPending(i.scope, i.declaration.arguments["depends_on"]) {
			return true
		}
	}
	return false
}

// referredTo takes nil for an expression that refers to nothing.
func (m *Module) referredTo(e *expression) (declarations []*declaration) {
	if e == nil {
		return nil
	}
	for _, reference := range e.references {
		if d := m.declarationOf(reference); d != nil {
			declarations = append(declarations, d)
		}
	}
	return declarations
}

func (c *comparison) readsPending(s *scope, e *expression) bool {
	return slices.ContainsFunc(s.module.referredTo(e), func(d *declaration) bool { return c.isPending(s, d) })
}

// isPending reports whether whatever waits for a declaration waits for a change.
func (c *comparison) isPending(s *scope, d *declaration) bool {
	key := scopedDeclaration{s, d}
	if _, found := c.pending[key]; !found {
		c.pending[key] = false // for whatever refers to itself
		c.pending[key] = c.hasChanges(s, d) || c.hasPendingInputs(s, d)
	}
	return c.pending[key]
}

// hasPendingInputs is for a module call, which waits for all that goes into it.
func (c *comparison) hasPendingInputs(s *scope, d *declaration) bool {
	if d.kind != moduleKind && d.kind != localKind {
		return false
	}
	for _, argument := range d.arguments {
		if c.readsPending(s, argument) {
			return true
		}
	}
	return false
}

// hasChanges reports whether an instance of a resource, or one inside a module, is added, changed or deleted.
func (c *comparison) hasChanges(s *scope, d *declaration) bool {
	if d.kind != resourceKind && d.kind != moduleKind {
		return false
	}
	wasWithin := func(deleted *Instance) bool {
		_, within := move{from: s.prefix + d.address}.apply(deleted.identity())
		return within
	}
	changes := func(i *Instance) bool {
		if i.called == nil {
			return c.before[i.identity()] == nil || len(c.changedArguments(i)) > 0 || len(c.remarked(i)) > 0
		}
		return slices.ContainsFunc(i.called.module.inOrder, func(d *declaration) bool {
			return c.isPending(i.called, d)
		})
	}
	return slices.ContainsFunc(c.deleted, wasWithin) || slices.ContainsFunc(s.expand(d), changes)
}
