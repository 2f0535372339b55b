package provider_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// libraryStory is a workspace on a mock, and a second client for what other people do meanwhile.
type libraryStory struct {
	*acctest.Workspace
	t         *testing.T
	mock      *acctest.Mock
	colleague *rfs.Client
}

func newLibraryStory(t *testing.T, configure ...func(*rfsmock.Config)) libraryStory {
	t.Helper()
	mock := acctest.StartMock(t, configure...)
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey, Endpoints: mock.Endpoints(),
		UserAgent: "colleague",
	}, cloud.WithTransport(mock.Server), cloud.WithEnvironment(nil))
	s := libraryStory{mock.Workspace(factory), t, mock, rfs.New(session, rfsmock.Region)}
	s.must(err)
	return s
}

func (s libraryStory) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// did checks a colleague's call.
func (s libraryStory) did(_ any, err error) {
	s.t.Helper()
	s.must(err)
}

func (s libraryStory) useBucket() {
	s.mock.CreateBucket("artifacts", rfsmock.Region)
	s.Use(s.mock.Service, `artifact_bucket = "artifacts"`)
}

func (s libraryStory) zip(files template.Archive) []byte {
	s.t.Helper()
	data, err := files.Zip("test")
	s.must(err)
	return data
}

// shows checks attributes in state, given as names and values in turn.
func (s libraryStory) shows(address string, pairs ...string) {
	s.t.Helper()
	attributes := s.State()[address].Attributes
	for pair := range slices.Chunk(pairs, 2) {
		if got := fmt.Sprint(attributes[pair[0]]); got != pair[1] {
			s.t.Errorf("%s.%s = %q, want %q", address, pair[0], got, pair[1])
		}
	}
}

func (s libraryStory) outputs(want string) {
	s.t.Helper()
	if got := fmt.Sprint(s.Outputs()); got != want {
		s.t.Errorf("the outputs are\n%s, want\n%s", got, want)
	}
}

func (s libraryStory) called(times int, operations ...string) {
	s.t.Helper()
	if got := len(s.mock.Requests(operations...)); got != times {
		s.t.Errorf("%v: %d calls, want %d", operations, got, times)
	}
}

func (s libraryStory) wroteNothing() {
	s.t.Helper()
	for _, request := range s.mock.Requests() {
		if request.Method != http.MethodGet {
			s.t.Errorf("%s was called", request.Operation)
		}
	}
}

// hides checks that a link's signature is in no output and no log.
func (s libraryStory) hides(link string, results ...*acctest.Result) {
	s.t.Helper()
	parsed, err := url.Parse(link)
	s.must(err)
	signature := parsed.Query().Get("Signature")
	for _, result := range results {
		text := result.Output + result.Log
		if strings.Contains(text, signature) || strings.Contains(text, url.QueryEscape(signature)) {
			s.t.Errorf("the signature %q shows in:\n%s", signature, text)
		}
	}
}

func expectVersions[D any](s libraryStory, library rfs.Library[D], name string, want ...string) {
	s.t.Helper()
	versions, err := library.Versions(s.t.Context(), rfs.Ref{Name: name})
	s.must(err)
	var got []string
	for _, version := range versions {
		got = append(got, version.Number)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%s has the versions %v, want %v", name, got, want)
	}
}

func greetingTemplate(greeting string) string {
	return "# 问候\noutput \"greeting\" {\n  value = \"" + greeting + "\"\n}\n"
}

// nestedGreeting is a template that cannot be one text.
func nestedGreeting(greeting string) template.Archive {
	return template.Archive{
		"main.tf": "module \"inner\" {\n  source = \"./inner\"\n}\noutput \"greeting\" {\n" +
			"  value = module.inner.greeting\n}\n",
		"inner/main.tf": greetingTemplate(greeting),
	}
}

// policyAgainst refuses the templates that hold a word.
func policyAgainst(word string) string {
	return `package policy

default hook_result := {"is_passed": true}

hook_result := {"is_passed": false, "err_msg": "不允许 ` + word + `"} if contains(input.files[_], "` + word + `")
`
}

func functionURN(version string) string {
	return "urn:fss:cn-north-4:0123456789abcdef:function:default:inventory:" + version
}
