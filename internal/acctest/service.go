// Package acctest starts what an acceptance test needs: a mocked RFS, and Terraform or OpenTofu
// with the provider served from the test's own process. Everything is safe in parallel tests.
//
// RFS_MOCK_READINGS switches readings of every mock, as [rfsmock.Readings.Set] does: "other" for
// [rfsmock.OtherReadings], or names such as "CommentsRefused". RFS_LIVE=1 runs the tests
// that call [StartService] against the account in the HW_* variables, and skips those that call [StartMock].
package acctest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// ProviderAddress is the provider's source address, under either CLI.
const ProviderAddress = "registry.terraform.io/huaweicloud-rfs/rfs"

// RequiredProviders is the block that each module of a test's configuration needs.
const RequiredProviders = `terraform {
  required_providers {
    rfs = { source = "` + ProviderAddress + `" }
  }
}
`

// The provider and the test libraries read the environment of this process, and parallel tests
// cannot change it, so it is put right once, before any test runs.
func init() { isolateEnvironment() }

func isolateEnvironment() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		prefix, _, _ := strings.Cut(name, "_")
		if !live() && slices.Contains([]string{"HW", "OS", "HUAWEICLOUD"}, prefix) {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"CHECKPOINT_DISABLE":        "1",
		"TF_LOG_SDK":                "off",
		"TF_LOG_PROVIDER_RFS":       "off",
		"TF_ACC_PROVIDER_HOST":      "registry.terraform.io",
		"TF_ACC_PROVIDER_NAMESPACE": "huaweicloud-rfs",
	} {
		_ = os.Setenv(name, value)
	}
}

func live() bool { return os.Getenv("RFS_LIVE") == "1" }

// Readings are those that RFS_MOCK_READINGS asks for. StartMock applies them by itself.
func Readings() rfsmock.Readings { return switched(rfsmock.Readings{}, os.Getenv("RFS_MOCK_READINGS")) }

// WithNamedReadings adds the readings that RFS_MOCK_READINGS names one by one, and ignores its word "other".
// It is for a test that runs under the other readings anyway.
func WithNamedReadings(readings rfsmock.Readings) rfsmock.Readings {
	named := slices.DeleteFunc(strings.Split(os.Getenv("RFS_MOCK_READINGS"), ","), func(name string) bool {
		return name == "other"
	})
	return switched(readings, strings.Join(named, ","))
}

func switched(readings rfsmock.Readings, list string) rfsmock.Readings {
	if err := readings.Set(list); err != nil {
		panic("RFS_MOCK_READINGS: " + err.Error())
	}
	return readings
}

// Service is an RFS that a test can use but not control.
type Service struct {
	t         *testing.T
	prefix    string
	arguments map[string]string // of the provider block, as HCL
}

// Mock is a Service with the mock's controls.
type Mock struct {
	Service
	*rfsmock.Server
}

// StartService returns a mock, or in live mode the real service.
func StartService(t *testing.T) Service {
	t.Helper()
	if live() {
		return Service{t: t, prefix: "tfacc-" + strings.ToLower(rand.Text()[:8]) + "-"}
	}
	mock := StartMock(t)
	mock.CreateBucket(mockBucket, rfsmock.Region)
	return mock.Service
}

const mockBucket = "artifacts"

// Given returns what the account has to offer a test: the named variable in live mode, and otherwise the mock's value.
// A live test is skipped without the variable.
func (s Service) Given(variable, inMock string) string {
	s.t.Helper()
	if !live() {
		return inMock
	}
	if os.Getenv(variable) == "" {
		s.t.Skipf("needs %s", variable)
	}
	return os.Getenv(variable)
}

// WithBucket returns the service from StartService with an artifact_bucket.
func (s Service) WithBucket() Service {
	s.t.Helper()
	return s.With("artifact_bucket", fmt.Sprintf("%q", s.Given("HW_RFS_ARTIFACT_BUCKET", mockBucket)))
}

// StartMock starts a mock that lasts as long as the test.
func StartMock(t *testing.T, configure ...func(*rfsmock.Config)) *Mock {
	t.Helper()
	if live() {
		t.Skip("needs control of the service")
	}
	server := rfsmock.New(rfsmock.Config{Readings: Readings()})
	t.Cleanup(server.Close)
	for _, change := range configure {
		server.Configure(change)
	}
	if err := server.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	var endpoints []string
	for name, url := range server.Endpoints() {
		endpoints = append(endpoints, fmt.Sprintf("%s = %q", name, url))
	}
	service := Service{t: t, arguments: map[string]string{"endpoints": "{ " + strings.Join(endpoints, ", ") + " }"}}
	service = service.With("region", fmt.Sprintf("%q", rfsmock.Region))
	return &Mock{service.As(rfsmock.Credential{AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey}), server}
}

// Name makes the name of a cloud object unique to the test, where tests share an account.
func (s Service) Name(base string) string { return s.prefix + base }

// With returns the service with one argument of the provider block set to an HCL expression, or
// removed if that is empty.
func (s Service) With(argument, expression string) Service {
	arguments := map[string]string{}
	maps.Copy(arguments, s.arguments)
	arguments[argument] = expression
	s.arguments = arguments
	return s
}

// As returns the service as reached with another credential, from [rfsmock.Server.AddCredential].
func (s Service) As(credential rfsmock.Credential) Service {
	for argument, value := range map[string]string{
		"access_key": credential.AccessKey, "secret_key": credential.SecretKey,
		"security_token": credential.SecurityToken, "token": credential.Token,
	} {
		if value != "" {
			value = fmt.Sprintf("%q", value)
		}
		s = s.With(argument, value)
	}
	return s
}

// ProviderBlock configures the provider for the service. Each of extra is one more line or block in it.
func (s Service) ProviderBlock(extra ...string) string {
	lines := []string{`provider "rfs" {`}
	for _, name := range slices.Sorted(maps.Keys(s.arguments)) {
		if s.arguments[name] != "" {
			lines = append(lines, name+" = "+s.arguments[name])
		}
	}
	return strings.Join(append(lines, extra...), "\n  ") + "\n}\n"
}
