package rfsmock

import (
	"net/http"
	"slices"
	"strings"
)

// operation is one call of an API.
type operation struct {
	name    string // as Huawei's SDK names it; faults, rights and the request log use it
	pattern string // "GET /v1/{project_id}/stacks"
	status  int    // on success
	// handle runs with the lock held. It returns a value to send as JSON, nil for no body, or a *reply.
	handle func(*Server, *call) (any, error)
}

// service is a group of operations whose callers are authenticated in the same way.
type service struct {
	// admit authenticates a call, and fills in who made it, before its handler runs.
	admit      func(*Server, *call) error
	operations []operation
}

// services lists everything that the mock serves. The first match wins, so paths that start with a
// fixed word come before those that start with a project id or a bucket.
var services = []service{
	{(*Server).admitToRFS, libraryOperations},
	{(*Server).authenticate, identityOperations},
	{admitAnyone, signInOperations},
	{(*Server).admitToOrganizations, organizationOperations},
	{(*Server).admitToRFS, stackSetOperations},
	{(*Server).admitToRFS, slices.Concat(stackOperations, planOperations, analysisOperations)},
	{(*Server).admitToOBS, obsOperations},
}

// route finds the operation that serves r, and sets r's path values.
func route(r *http.Request) (service, operation) {
	for _, svc := range services {
		for _, op := range svc.operations {
			if op.matches(r) {
				return svc, op
			}
		}
	}
	refuse := func(*Server, *call) error { return errNoSuchRoute }
	return service{admit: refuse}, operation{}
}

var errNoSuchRoute = noSuchRoute.with("The API does not exist or has not been published in the environment")

// apiVersions start the paths of the API gateway, so they cannot name a bucket.
var apiVersions = []string{"v1", "v2", "v3", "v3.0", "v5"}

// matches stands in for http.ServeMux, which rejects RFS's overlapping patterns and redirects unclean paths.
func (op operation) matches(r *http.Request) bool {
	method, pattern, _ := strings.Cut(op.pattern, " ")
	if method != r.Method {
		return false
	}
	want := strings.Split(pattern, "/")
	got := strings.Split(r.URL.Path, "/")
	if strings.HasSuffix(pattern, "...}") {
		got = strings.SplitN(r.URL.Path, "/", len(want))
	}
	if !slices.EqualFunc(want, got, segmentMatches) {
		return false
	}
	for i, segment := range want {
		if strings.HasPrefix(segment, "{") {
			r.SetPathValue(strings.Trim(segment, "{.}"), got[i])
		}
	}
	return true
}

func segmentMatches(pattern, segment string) bool {
	switch {
	case pattern == "{bucket}" && slices.Contains(apiVersions, segment):
		return false
	case strings.HasPrefix(pattern, "{"):
		return segment != ""
	}
	return pattern == segment
}
