package reliability_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// step is one "terraform apply" or "terraform destroy" in a lifecycle.
type step struct {
	name string
	// arrange, if set, is what happens beforehand. It meets no fault.
	arrange func(*user)
	// config is the text of the configuration, in which ID(address) stands for the id that state has for that address.
	config  string
	destroy bool
	// fails, if set, is part of the error that the step must end in, because a resource inside a stack fails.
	fails string
}

var idReference = regexp.MustCompile(`ID\([\w.]+\)`)

// prepare returns the step's configuration.
func (u *user) prepare(step step) string {
	if step.arrange != nil {
		step.arrange(u)
		u.world.awaitQuiet()
	}
	return idReference.ReplaceAllStringFunc(step.config, func(reference string) string {
		return textOf(u.State[reference[len("ID("):len(reference)-1]].Value, "id")
	})
}

func (u *user) run(ctx context.Context, step step, config string) error {
	if step.destroy {
		return u.destroy(ctx, parsed(config))
	}
	return u.apply(ctx, parsed(config))
}

// runCleanly runs a step only to get to the next.
func (u *user) runCleanly(step step) {
	if err := u.run(u.world.t.Context(), step, u.prepare(step)); !step.endsIn(err) {
		u.world.t.Errorf("%s ended in: %v", step.name, err)
	}
	u.untaintAll()
	u.world.awaitQuiet()
}

func (s step) endsIn(err error) bool {
	if s.fails == "" {
		return err == nil
	}
	return err != nil && strings.Contains(err.Error(), s.fails)
}

// mayExist is how the provider admits that it could not find out whether it has created something.
const mayExist = "may have been created"

// cannotTell is how the provider admits that, after a lost reply, it does not know whose deployment it has seen.
const cannotTell = "cannot tell whose deployment"

var importAdvice = regexp.MustCompile(`(?s)(\S+): Cannot create.*?import \{.*?id = ("[^"]*")`)

// recoverFrom applies once more, and does what the errors tell it to and nothing else.
func (u *user) recoverFrom(failure error, step step, config string) error {
	if says(failure, "terraform untaint") {
		u.untaintAll()
	}
	err := u.run(u.world.t.Context(), step, config)
	advice := importAdvice.FindStringSubmatch(fmt.Sprint(err))
	if advice != nil && says(failure, mayExist) {
		address, quotedID := advice[1], advice[2]
		config += fmt.Sprintf("\nimport {\n to = %s\n id = %s\n}", address, quotedID)
		return u.run(u.world.t.Context(), step, config)
	}
	return err
}
