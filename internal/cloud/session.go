// Package cloud reaches Huawei Cloud: it finds credentials and endpoints, and signs, paces and retries requests.
package cloud

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// Session is one identity on Huawei Cloud. It is safe for concurrent use.
type Session struct {
	settings  Settings
	transport http.RoundTripper
	observe   func(context.Context, Attempt)
	getenv    func(string) string
	identity  identity

	projects memo[string, string] // by region
	account  memo[struct{}, string]
	pacers   sync.Map // lane => *pacer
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
	return func(s *Session) { s.getenv = func(name string) string { return env[name] } }
}

// Region is the region of whatever names none of its own.
func (s *Session) Region() string { return s.settings.Region }
