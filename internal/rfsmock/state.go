package rfsmock

import (
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/statedir"
)

// stateSchema lists all that a restart loses. Every other field of a Server, and of what it points at, is kept.
var stateSchema = statedir.Schema{
	Omitted: map[string][]string{
		"Server": {
			"ctx", "stop", "workers", "mu", "url", "listener", "stateDir", "unsaved", // of the process
			"config", "scenario", "scenarioFile", "organization", "instanceFailures", // given at each start
			"requests", "runs", "faults", "holds", "lateCalls", "rules", "brokenAgencies", // a test's logs and controls
			"checked", // a cache
		},
		// Server.resume makes these anew.
		"run":          {"done", "config", "holds"},
		"setOperation": {"done"},
		"version":      {"policy"},
	},
	Constants: map[string]any{
		"hooks": hookFamily, "modules": moduleFamily, "providers": providerFamily, "templates": templateFamily,
	},
}

// saveInterval is how soon the progress of a run is saved when no client asks for it.
const saveInterval = time.Second

// KeepState takes up what dir holds, and from then on saves each change there before any reply tells of it. It is for
// a new server. It returns the address on which the last one listened, if any, since links and clients still name that.
func (s *Server) KeepState(dir string) (address string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	opened, err := statedir.Open(dir, stateSchema)
	if err != nil {
		return "", err
	}
	if err = opened.Load(s); err == nil {
		err = s.resume()
	}
	if err != nil {
		return "", errors.Join(err, opened.Close())
	}
	s.stateDir, s.unsaved = opened, true
	s.background(func() {
		for s.sleep(s.ctx, saveInterval) == nil {
			_ = s.SaveState() // the next reply tries again, and reports a failure
		}
		_ = opened.Close() // the end of the process lifts the lock too
	})
	return s.address, nil
}

// SaveState saves what has changed since the last reply, if the server keeps state.
func (s *Server) SaveState() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stateDir == nil || !s.unsaved:
		return nil
	case s.ctx.Err() != nil:
		return errClosed // runs that Close abandons end in ways that must not be kept
	}
	err := s.stateDir.Save(s)
	s.unsaved = err != nil
	return err
}
