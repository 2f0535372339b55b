package rfsmock

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxScenarioBytes = 1 << 20
	// scenarioInterval is how soon an edit reaches a run that hangs, when no request comes.
	scenarioInterval = 500 * time.Millisecond
	// editorPause lets an editor finish, which may empty or remove a file on its way to saving it.
	editorPause = 100 * time.Millisecond
)

// scenarioFile is a file that a server follows.
type scenarioFile struct {
	path     string
	readings Readings // that the file's own are laid over
	log      *log.Logger

	turn chan struct{} // a lock that can be held over a sleep under testing/synctest, and is taken before mu
	last scenarioText
}

// scenarioText is what reading the file gave.
type scenarioText struct{ text, problem string }

// FollowScenario sets the server up as the file at path says, or as an empty one would if path is empty. It looks at
// the file again before each request. An edit that is wrong changes nothing, and is reported to the log.
// It comes after KeepState, and before any request.
func (s *Server) FollowScenario(path string, log *log.Logger) error {
	f := &scenarioFile{path: path, log: log, turn: make(chan struct{}, 1)}
	s.locked(func() { f.readings = s.config.Readings })
	if path == "" {
		return s.loadScenario(f)
	}
	f.last = f.read()
	if err := s.loadScenario(f); err != nil {
		return err
	}
	s.locked(func() {
		s.scenarioFile = f
		s.background(func() {
			for s.sleep(s.ctx, scenarioInterval) == nil {
				s.rereadScenario()
			}
		})
	})
	return nil
}

// rereadScenario is called without mu, like loadScenario.
func (s *Server) rereadScenario() {
	f := s.scenarioFile
	if f == nil {
		return
	}
	f.turn <- struct{}{}
	defer func() { <-f.turn }()
	before := f.last
	// Read until the file has stayed the same over a pause.
	for latest := f.read(); latest != f.last; latest = f.read() {
		f.last = latest
		if s.sleep(s.ctx, editorPause) != nil {
			return
		}
	}
	if f.last == before {
		return
	}
	if err := s.loadScenario(f); err != nil {
		f.log.Printf("%v\nThe scenario stays as it was before this edit.", err)
		return
	}
	f.log.Printf("%s: the edit is in effect", f.path)
}

func (s *Server) loadScenario(f *scenarioFile) error {
	if f.last.problem != "" {
		return fmt.Errorf("the scenario cannot be read: %s", f.last.problem)
	}
	next, err := parseScenario(f.path, f.last.text, f.readings)
	if err == nil {
		s.locked(func() { s.setScenario(next) })
	}
	return err
}

func (f *scenarioFile) read() scenarioText {
	file, err := os.Open(f.path)
	if err != nil {
		return scenarioText{problem: err.Error()}
	}
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxScenarioBytes+1))
	switch err := cmp.Or(err, file.Close()); {
	case err != nil:
		return scenarioText{problem: err.Error()}
	case len(text) > maxScenarioBytes:
		return scenarioText{problem: f.path + " is larger than 1 MiB"}
	}
	return scenarioText{text: string(text)}
}
