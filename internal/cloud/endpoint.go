package cloud

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Service names a Huawei Cloud API, as its host name and the keys of Settings.Endpoints do.
type Service string

// The services that a Session can reach.
const (
	RFS           Service = "rfs"
	IAM           Service = "iam"
	STS           Service = "sts"
	OBS           Service = "obs"
	Organizations Service = "organizations"
)

// Services lists every Service.
var Services = []Service{RFS, IAM, STS, OBS, Organizations}

var regionPattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// ValidateRegion checks that a region can be part of a host name. Whether it exists is for IAM to say.
func ValidateRegion(region string) error {
	if !regionPattern.MatchString(region) {
		return fmt.Errorf("%q is not a region: use its id, such as cn-north-4 or ap-southeast-3", region)
	}
	return nil
}

// europeanSite has a region in the host name of every service, even a global one.
const europeanSite = "myhuaweicloud.eu"

// endpoint gives the scheme and host of a service.
func (s *Session) endpoint(service Service, region string) string {
	if endpoint := s.settings.Endpoints[string(service)]; endpoint != "" {
		return endpoint
	}
	site := "myhuaweicloud.com"
	if strings.HasPrefix(region, "eu-west-1") {
		site = europeanSite
	}
	site = cmp.Or(s.settings.Cloud, site)
	if service == Organizations && site != europeanSite {
		return fmt.Sprintf("https://%s.%s", service, site)
	}
	return fmt.Sprintf("https://%s.%s.%s", service, region, site)
}

// resolveEndpoints adds the environment's endpoints to the explicit ones, and reduces each to scheme and host.
func resolveEndpoints(explicit map[string]string, env environment) (map[string]string, error) {
	for name := range explicit {
		if !slices.Contains(Services, Service(name)) {
			return nil, fmt.Errorf("endpoints: %q is not one of %v", name, Services)
		}
	}
	endpoints := map[string]string{}
	for _, service := range Services {
		name := string(service)
		address := cmp.Or(explicit[name], env.first("HW_"+strings.ToUpper(name)+"_ENDPOINT"))
		if service == IAM {
			address = cmp.Or(address, env.first("HW_AUTH_URL"))
			address = strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/v3")
		}
		if address == "" {
			continue
		}
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		u, err := parseAddress(address)
		if err != nil {
			return nil, fmt.Errorf("the %s endpoint: %w", name, err)
		}
		hostOnly := strings.Trim(u.Path, "/") == "" && u.RawQuery == "" && u.User == nil
		if !hostOnly {
			return nil, fmt.Errorf("the %s endpoint must be a scheme and a host only, such as %s://%s",
				name, u.Scheme, u.Host)
		}
		endpoints[name] = u.Scheme + "://" + u.Host
	}
	return endpoints, nil
}

// parseAddress accepts https, and http for loopback. Its errors do not quote the address, which may hold a signature.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("not a valid URL")
	}
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	localHTTP := u.Scheme == "http" && loopback
	if u.Scheme == "https" || localHTTP {
		return u, nil
	}
	return nil, fmt.Errorf("%s://%s is refused: use https (http is for loopback only)", u.Scheme, u.Host)
}
