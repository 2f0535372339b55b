package rfsmock

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// The statuses of a stack.
const (
	creationComplete     = "CREATION_COMPLETE"
	deploymentInProgress = "DEPLOYMENT_IN_PROGRESS"
	deploymentComplete   = "DEPLOYMENT_COMPLETE"
	deploymentFailed     = "DEPLOYMENT_FAILED"
	rollbackInProgress   = "ROLLBACK_IN_PROGRESS"
	rollbackComplete     = "ROLLBACK_COMPLETE"
	rollbackFailed       = "ROLLBACK_FAILED"
	deletionInProgress   = "DELETION_IN_PROGRESS"
	deletionFailed       = "DELETION_FAILED"
)

const defaultQuota = 100

type stack struct {
	id, name              string
	project               *project
	settings              stackSettings
	status, statusMessage string
	created, updated      time.Time
	visibleFrom           time.Time // see Readings.LateStack
	listedUntil           time.Time // once deleted; see Readings.LateRemoval

	shown   content // what callers are told was deployed
	current content // what was last run, which a continuation or a deletion runs again
	good    content // what was last deployed with success, which a rollback restores

	running     *run // from the 202 until the status settles
	deployments int
	revision    int // a plan expires when this moves
	plans       []*plan

	state          []byte
	outputs        []engine.Output
	resources      []engine.Resource
	repairedDrift  []string             // the keys of a scenario's drift blocks
	resourceEvents map[string]event     // the latest for each address
	events         []event              // oldest first
	eventsFrom     map[string]time.Time // by deployment id; see Readings.LateEvents
}

type stackSettings struct {
	Description        string   `json:"description,omitempty"`
	Agencies           []agency `json:"agencies,omitempty"`
	AutoRollback       bool     `json:"enable_auto_rollback,omitempty"`
	DeletionProtection bool     `json:"enable_deletion_protection,omitempty"`
}

type agency struct {
	Provider string `json:"provider_name"`
	Name     string `json:"agency_name,omitempty"`
	URN      string `json:"agency_urn,omitempty"`
}

// inBothForms gives each of an account's agencies its name and its URN.
func inBothForms(agencies []agency, owner *account) (shown []agency) {
	for _, a := range agencies {
		a.URN = cmp.Or(a.URN, "iam::"+owner.id+":agency:"+a.Name)
		_, a.Name, _ = strings.Cut(a.URN, ":agency:")
		shown = append(shown, a)
	}
	return shown
}

func (a agency) check() error {
	if a.Name == "" && a.URN == "" {
		return invalid.with("An agency needs agency_name or agency_urn")
	}
	return cmp.Or(checkAgency("agency", a.Name, a.URN), checkLength("provider_name", a.Provider, 1, 128))
}

func (settings stackSettings) check() error {
	if len(settings.Agencies) > 10 {
		return tooLong.with("agencies has more than 10 items")
	}
	for i, a := range settings.Agencies {
		sameProvider := func(earlier agency) bool { return earlier.Provider == a.Provider }
		if slices.ContainsFunc(settings.Agencies[:i], sameProvider) {
			return providerTwice.with("The provider %s has more than one agency", a.Provider)
		}
		if err := a.check(); err != nil {
			return err
		}
	}
	return checkDescription("description", settings.Description)
}

// stack returns nil if the project has none of that name.
func (p *project) stack(name string) *stack {
	if i := slices.IndexFunc(p.stacks, func(st *stack) bool { return st.name == name }); i >= 0 {
		return p.stacks[i]
	}
	return nil
}

// inProgress is what callers can see. A stack refuses writes from earlier on, when running is set.
func (st *stack) inProgress() bool { return strings.HasSuffix(st.status, "_IN_PROGRESS") }

func (st *stack) failed() bool { return strings.HasSuffix(st.status, "_FAILED") }

// newStack adds an empty stack.
func (s *Server) newStack(p *project, name string, settings stackSettings) (*stack, error) {
	if err := cmp.Or(checkName("stack_name", name), settings.check()); err != nil {
		return nil, err
	}
	if p.stack(name) != nil {
		return nil, stackNameTaken.with("A stack named %s already exists", name)
	}
	held := s.countInAccount(p.account, func(p *project) int { return len(p.stacks) })
	if quota := cmp.Or(s.config.StackQuota, defaultQuota); held >= quota {
		return nil, stackQuotaReached.with("The account has reached its quota of %d stacks", quota)
	}
	now := s.now()
	st := &stack{
		id: uuid.NewString(), name: name, project: p, settings: settings, status: creationComplete,
		created: now, updated: now,
		resourceEvents: map[string]event{}, eventsFrom: map[string]time.Time{},
	}
	p.stacks = slices.Insert(p.stacks, 0, st)
	return st, nil
}

// changeSettings replaces a stack's settings. It deploys nothing.
func (s *Server) changeSettings(st *stack, settings stackSettings) error {
	if err := settings.check(); err != nil {
		return err
	}
	enablesRollback := settings.AutoRollback && !st.settings.AutoRollback
	switch {
	case st.running != nil:
		return st.refuse(cannotUpdate)
	case enablesRollback && st.failed():
		return st.refuse(cannotAutoRollback)
	}
	st.settings, st.updated = settings, s.now()
	if s.config.Readings.UpdateExpiresPlans {
		st.revision++
	}
	return nil
}

func (st *stack) refuse(r refusal) error {
	return r.with("The status of stack %s does not allow this operation", st.name)
}

// unpublished gives a 403 whose code RFS does not publish. That may be the code of a similar case, or one of its own.
func (s *Server) unpublished(similar refusal) refusal {
	if s.config.Readings.UnlistedCodes {
		return forbidden
	}
	return similar
}
