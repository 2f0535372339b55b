package rfsmock

import (
	"errors"
	"maps"
	"slices"
)

// Colleague works on stacks behind a client's back. The service's rules hold for it, but it
// meets no fault, latency or rate limit, and stays out of the request log. Unless they say
// otherwise, its methods wait for the run that they start, and return its failure.
type Colleague struct {
	server           *Server
	domainID, region string
}

// Colleague works in the first account, in Region.
func (s *Server) Colleague() Colleague {
	return Colleague{s, DomainID, Region}
}

// In works in another account or region.
func (c Colleague) In(domainID, region string) Colleague {
	return Colleague{c.server, domainID, region}
}

// Stack returns the stack of that name.
func (c Colleague) Stack(name string) (snapshot Stack, exists bool) {
	err := c.with(name, func(st *stack) error {
		snapshot = st.snapshot()
		return nil
	})
	return snapshot, err == nil
}

// CreateStack makes an empty stack.
func (c Colleague) CreateStack(name string, settings Settings) error {
	return c.inProject(func(p *project) error {
		_, err := c.server.newStack(p, name, settings.wire())
		return err
	})
}

// UpdateSettings edits the settings of a stack.
func (c Colleague) UpdateSettings(name string, change func(*Settings)) error {
	return c.with(name, func(st *stack) error {
		settings := st.settings.snapshot()
		change(&settings)
		return c.server.changeSettings(st, settings.wire())
	})
}

// Deploy deploys to a stack, which it creates if there is none.
func (c Colleague) Deploy(name string, content Content) error {
	return c.wait(c.startDeploy(name, content))
}

// StartDeploy is Deploy without the wait.
func (c Colleague) StartDeploy(name string, content Content) error {
	_, err := c.startDeploy(name, content)
	return err
}

func (c Colleague) startDeploy(name string, content Content) (r *run, err error) {
	err = c.inProject(func(p *project) error {
		next, err := c.load(p, content)
		st := p.stack(name)
		if err == nil && st == nil {
			st, err = c.server.newStack(p, name, stackSettings{})
		}
		if err == nil {
			r, err = c.server.startDeployment(st, next)
		}
		return err
	})
	return r, err
}

// Delete deletes a stack with its resources.
func (c Colleague) Delete(name string) error {
	if err := c.run(name, func(st *stack) (*run, error) { return c.server.startDeletion(st, false) }); err != nil {
		return err
	}
	return c.inProject(func(p *project) error {
		p.deletedStacks = nil // it was long enough ago for lists to know
		return nil
	})
}

// CreatePlan makes an execution plan.
func (c Colleague) CreatePlan(stackName, planName string, content Content) error {
	return c.run(stackName, func(st *stack) (*run, error) {
		next, err := c.load(st.project, content)
		if err != nil {
			return nil, err
		}
		return c.server.startPlanning(st, planName, "", next)
	})
}

// ApplyPlan applies an execution plan.
func (c Colleague) ApplyPlan(stackName, planName string) error {
	return c.run(stackName, func(st *stack) (*run, error) {
		p, err := st.findPlan(planName)
		if err != nil {
			return nil, err
		}
		return c.server.applyPlan(p)
	})
}

// DeletePlan deletes an execution plan.
func (c Colleague) DeletePlan(stackName, planName string) error {
	return c.with(stackName, func(st *stack) error {
		p, err := st.findPlan(planName)
		if err != nil {
			return err
		}
		return p.remove()
	})
}

func (c Colleague) inProject(act func(*project) error) error {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	p := c.server.project(c.domainID, c.region)
	if p == nil {
		return notFound.with("The account %s has no project in %s", c.domainID, c.region)
	}
	return act(p)
}

func (c Colleague) with(name string, act func(*stack) error) error {
	return c.inProject(func(p *project) error {
		if st := p.stack(name); st != nil {
			return act(st)
		}
		return noSuchStack.with("The stack %s does not exist", name)
	})
}

func (c Colleague) run(name string, start func(*stack) (*run, error)) error {
	var r *run
	err := c.with(name, func(st *stack) (err error) {
		r, err = start(st)
		return err
	})
	return c.wait(r, err)
}

func (c Colleague) wait(r *run, err error) error {
	switch {
	case err != nil:
		return err
	case !c.server.await(r.done):
		return errClosed
	case r.Failure != "":
		return errors.New(r.Failure)
	}
	return nil
}

// load sends content the way any caller would: inline, or through a bucket.
func (c Colleague) load(p *project, given Content) (content, error) {
	s := c.server
	template, vars := templateSource{TemplateBody: given.Template}, varsSource{VarsBody: given.VarsBody}
	if given.Template == "" {
		packed, err := zipFiles(given.Files)
		if err != nil {
			return content{}, err
		}
		template.TemplateURI = s.publish(zipName, packed)
	}
	if given.VarsFile != "" {
		vars.VarsURI = s.publish("terraform.tfvars", []byte(given.VarsFile))
	}
	for _, key := range slices.Sorted(maps.Keys(given.Vars)) {
		vars.VarsStructure = append(vars.VarsStructure, varItem{Key: key, Value: given.Vars[key]})
	}
	return s.loadContent(p, template, vars)
}
