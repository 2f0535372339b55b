// Package cloud reaches Huawei Cloud: it finds credentials and endpoints, and signs, paces and retries requests.
package cloud

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"
)

// Session is one identity on Huawei Cloud. It is safe for concurrent use.
type Session struct {
	settings  Settings
	transport http.RoundTripper
	observe   func(context.Context, Attempt)
	env       environment

	caller principal
	keys   identity // the caller's, for OBS and Organizations, which take no token

	projects  Memo[string, string] // by region
	account   Memo[struct{}, string]
	uploads   Memo[object, struct{}]
	locations Memo[object, string] // of buckets
	clock     serviceClock
	pacers    sync.Map // lane => *pacer
}

// Attempt describes one HTTP exchange, with nothing in it that could be secret.
type Attempt struct {
	Operation string
	Status    int // 0 if no reply came
	RequestID string
	Duration  time.Duration
}

// An Option changes how a Session meets the outside world.
type Option func(*Session)

// WithTransport sends every request through transport, in place of the network.
func WithTransport(transport http.RoundTripper) Option {
	return func(s *Session) { s.transport = transport }
}

// WithObserver calls observe after every attempt, with the context of the call.
func WithObserver(observe func(context.Context, Attempt)) Option {
	return func(s *Session) { s.observe = observe }
}

// WithEnvironment reads variables from env, in place of the process's environment.
func WithEnvironment(env map[string]string) Option {
	return func(s *Session) { s.env = func(name string) string { return env[name] } }
}

// NewSession completes and checks the settings. It makes no request: signing in waits for the first call.
func NewSession(settings Settings, options ...Option) (*Session, error) {
	s := &Session{settings: settings, env: os.Getenv, observe: func(context.Context, Attempt) {}}
	for _, option := range options {
		option(s)
	}
	saved, err := loadProfile(settings, s.env)
	if err != nil {
		return nil, err
	}
	locateErr := s.settings.locate(s.env, saved)
	if err := errors.Join(s.chooseCaller(saved), locateErr); err != nil {
		return nil, err
	}
	if s.transport == nil {
		if s.transport, err = newTransport(s.settings.CACertFile, s.env); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Region is the region of whatever names none of its own.
func (s *Session) Region() string { return s.settings.Region }
