package rfsmock

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/statedir"
)

// Config is how a Server behaves. The zero value is a service without delays or rate limits.
type Config struct {
	Readings Readings

	// A run lasts as long as its duration here or as long as the CLI needs, whichever is more.
	DeployDuration, DeleteDuration, PlanDuration time.Duration
	// Latency delays every request.
	Latency time.Duration
	// PageSize cuts pages shorter than the caller's limit.
	PageSize int
	// RequestsPerSecond and WritesPerMinute limit each account's RFS calls. Refused calls count too.
	RequestsPerSecond, WritesPerMinute int
	// StackQuota (per account) and PlanQuota (per stack) are 100 unless set.
	StackQuota, PlanQuota int
	// Provider, if set, validates and plans templates in place of a schema inferred from them. The caller closes it.
	Provider *official.Provider
	// ProviderVersions is the range of the official provider's releases that templates can ask for. Narrowing it
	// retires releases. It defaults to [engine.DefaultProviderVersions].
	ProviderVersions string

	// Now replaces the clock behind timestamps, expiry, the signature's date and rate limits.
	// Delays always use the time package, which testing/synctest can replace.
	Now func() time.Time
	// Replay runs the CLI once for identical inputs, across all servers of the process that set it.
	Replay bool
	// Engine takes the place of the CLI, for tests to which only the number and order of runs matter.
	Engine engine.Runner
}

// Server is one mocked cloud. Its exported methods are safe for concurrent use; its unexported
// methods expect mu to be held unless they say otherwise.
type Server struct {
	ctx     context.Context // ends with Close
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu        sync.Mutex
	config    Config
	url       string
	address   string // on which it listens, or did before a restart
	listener  *http.Server
	requests  []*Request
	faults    []*pendingFault
	runs      []*run
	holds     []hold
	lateCalls []chan struct{} // each is closed once its call has landed

	rules            map[string]engine.Rules            // by stack name
	checked          map[[sha256.Size]byte]declarations // of the templates that have passed
	brokenAgencies   map[string]bool
	instanceFailures map[place]string

	accounts     map[string]*account // by domain id
	projects     map[string]*project // by project id
	credentials  map[string]*Credential
	organization organization
	idTokens     []IDToken
	buckets      map[string]*bucket

	scenario     scenario
	scenarioFile *scenarioFile // set before any request, and so read without mu
	stateDir     *statedir.Dir
	unsaved      bool // something may have changed since stateDir was written
}

// New returns a server with one account, whose keys are AccessKey and SecretKey. It opens no
// socket: call Listen, or use it as an http.Handler or http.RoundTripper.
func New(config Config) *Server {
	s := &Server{
		config:         config,
		url:            "http://127.0.0.1:1",
		accounts:       map[string]*account{},
		projects:       map[string]*project{},
		credentials:    map[string]*Credential{},
		rules:          map[string]engine.Rules{},
		checked:        map[[sha256.Size]byte]declarations{},
		brokenAgencies: map[string]bool{},
		buckets:        map[string]*bucket{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.AddAccount(DomainID, DomainName)
	s.AddCredential(Credential{AccessKey: AccessKey, SecretKey: SecretKey})
	s.addContentBucket()
	return s
}

// Listen serves on a loopback address, such as "127.0.0.1:0", until Close.
func (s *Server) Listen(address string) error {
	if !isLoopback(address) {
		return fmt.Errorf("%q is not a loopback address with a port, such as 127.0.0.1:8080", address)
	}
	socket, err := new(net.ListenConfig).Listen(s.ctx, "tcp", address)
	if err != nil {
		return err
	}
	listener := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.address, s.unsaved = socket.Addr().String(), true
	s.url, s.listener = "http://"+s.address, listener
	s.workers.Go(func() { _ = listener.Serve(socket) })
	return nil
}

func isLoopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().IsLoopback()
}

// URL is the endpoint of every mocked service.
func (s *Server) URL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.url
}

// Endpoints is URL in the shape of the provider's endpoints argument.
func (s *Server) Endpoints() map[string]string {
	url := s.URL()
	return map[string]string{"rfs": url, "iam": url, "sts": url, "obs": url, "organizations": url}
}

// Environment holds the variables that point the provider at the server. The empty ones keep
// a user's settings for the real cloud out of the way.
func (s *Server) Environment() map[string]string {
	environment := map[string]string{
		"HW_REGION_NAME": Region, "HW_ACCESS_KEY": AccessKey, "HW_SECRET_KEY": SecretKey,
		"HW_SECURITY_TOKEN": "", "HW_PROFILE": "", "HW_SHARED_CONFIG_FILE": "", "HW_ASSUME_ROLE_AGENCY_NAME": "",
		"HW_ASSUME_ROLE_IDP_ID": "",
	}
	for _, name := range []string{"AUTH_TOKEN", "PROJECT_ID", "PROJECT_NAME", "DOMAIN_ID"} {
		environment["HW_"+name], environment["OS_"+name] = "", ""
	}
	for name, url := range s.Endpoints() {
		environment["HW_"+strings.ToUpper(name)+"_ENDPOINT"] = url
	}
	return environment
}

// Configure changes the behaviour of a running server. Runs under way keep their durations.
func (s *Server) Configure(change func(*Config)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.config)
}

// Close stops listening, abandons the runs under way and waits for them to end.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	listener := s.listener
	s.mu.Unlock()
	if listener != nil {
		_ = listener.Close()
	}
	s.workers.Wait()
}

func (s *Server) now() time.Time {
	if s.config.Now != nil {
		return s.config.Now()
	}
	return time.Now()
}

// background starts work that outlives its request. The work does not hold mu, and must end with s.ctx.
func (s *Server) background(work func()) {
	if s.ctx.Err() == nil {
		s.workers.Go(work)
	}
}

// locked takes mu for one step, and counts that as a change to save.
func (s *Server) locked(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = true
	step()
}

// lockedForLog is locked for a step that changes nothing that a restart keeps.
func (s *Server) lockedForLog(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	step()
}

var errClosed = errors.New("the mock was closed")

// sleep is called without mu. It fails if ctx ends or the server is closed first.
func (s *Server) sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.ctx.Done():
		return errClosed
	}
}
