package rfsmock

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// Stack is the truth about a stack, whatever Readings lets a caller see.
type Stack struct {
	ID, Name, DomainID, Region string
	Status, StatusMessage      string
	Busy                       bool // from the 202 on, even while Status is late
	Settings                   Settings
	Content                    Content // of the latest run; after a rollback, what it restored
	Deployments                int     // accepted so far, by any call and with any outcome
	Outputs                    map[string]json.RawMessage
	Resources                  []engine.Resource
	Plans                      []Plan // newest first
}

// Plan is the truth about an execution plan.
type Plan struct {
	ID, Name, Description string
	Status, StatusMessage string
	Expired               bool
	Content               Content
}

// Settings are those of a stack.
type Settings struct {
	Description                      string
	Agencies                         map[string]string // provider name to agency name or URN
	AutoRollback, DeletionProtection bool
}

// Content is a template with its variables.
type Content struct {
	Template string            // unless it is a zip
	Files    map[string][]byte // a Colleague sends these as a zip if Template is empty
	VarsBody string
	VarsFile string            // the text behind vars_uri
	Vars     map[string]string // vars_structure
}

// Stacks returns the stacks of all accounts and regions, by name.
func (s *Server) Stacks() []Stack {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stacks []Stack
	for _, p := range s.projects {
		for _, st := range p.stacks {
			stacks = append(stacks, st.snapshot())
		}
	}
	slices.SortFunc(stacks, func(a, b Stack) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.DomainID, b.DomainID), cmp.Compare(a.Region, b.Region))
	})
	return stacks
}

// Stack returns the stack of that name in the first account and Region. See Colleague.Stack for others.
func (s *Server) Stack(name string) (_ Stack, exists bool) {
	return s.Colleague().Stack(name)
}

func (st *stack) snapshot() Stack {
	snapshot := Stack{
		ID: st.id, Name: st.name, DomainID: st.project.account.id, Region: st.project.region,
		Status: st.status, StatusMessage: st.statusMessage, Busy: st.running != nil,
		Settings: st.settings.snapshot(), Content: st.current.snapshot(), Deployments: st.deployments,
		Outputs: map[string]json.RawMessage{}, Resources: slices.Clone(st.resources),
	}
	for _, output := range st.outputs {
		snapshot.Outputs[output.Name] = output.Value
	}
	for _, p := range st.plans {
		snapshot.Plans = append(snapshot.Plans, Plan{
			ID: p.id, Name: p.name, Description: p.description,
			Status: p.status, StatusMessage: p.statusMessage, Expired: p.expired(),
			Content: p.content.snapshot(),
		})
	}
	return snapshot
}

func (settings stackSettings) snapshot() Settings {
	agencies := map[string]string{}
	for _, a := range settings.Agencies {
		agencies[a.Provider] = cmp.Or(a.Name, a.URN)
	}
	return Settings{settings.Description, agencies, settings.AutoRollback, settings.DeletionProtection}
}

func (settings Settings) wire() stackSettings {
	wire := stackSettings{
		Description:        settings.Description,
		AutoRollback:       settings.AutoRollback,
		DeletionProtection: settings.DeletionProtection,
	}
	for provider, name := range settings.Agencies {
		if strings.HasPrefix(name, "iam:") {
			wire.Agencies = append(wire.Agencies, agency{Provider: provider, URN: name})
		} else {
			wire.Agencies = append(wire.Agencies, agency{Provider: provider, Name: name})
		}
	}
	return wire
}

func (c content) snapshot() Content {
	if c.template == nil {
		return Content{}
	}
	snapshot := Content{
		Files: c.template.files, VarsBody: c.vars.Body, VarsFile: c.vars.URIContent, Vars: map[string]string{},
	}
	if c.template.name != zipName {
		snapshot.Template = string(c.template.data)
	}
	for _, item := range c.vars.Structure {
		snapshot.Vars[item.Key] = item.Value
	}
	return snapshot
}
