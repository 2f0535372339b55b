package cloud

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-obs/obs"
)

// linkLifetime is twice the six hours for which RFS may queue a deployment.
// A link also ends with the keys that signed it.
const linkLifetime = 12 * time.Hour

// maxLinkLength is the most that RFS takes in any field for a link.
const maxLinkLength = 2048

// defaultPort is what the SDK adds to every link. It is no part of the signature.
var defaultPort = regexp.MustCompile(`^(https://[^/]+):443/`)

var bucketPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

// bucketIn returns the name that a bucket has in a region.
func bucketIn(region, bucket string) string { return strings.ReplaceAll(bucket, "{region}", region) }

// ValidateBucket checks the name of an OBS bucket, which becomes part of a host name. It may hold {region}.
func ValidateBucket(name string) error {
	if !bucketPattern.MatchString(bucketIn("any", name)) {
		return fmt.Errorf("%q is not a bucket's name: "+
			"that has 3 to 63 lower-case letters, digits, dots and hyphens", name)
	}
	return nil
}

type object struct{ region, bucket, key string }

// CheckBucket refuses a bucket that lies in another region, from where RFS reads nothing. It passes one that does not
// tell where it lies: that takes a right of its own, and the bucket may be made later in the same apply.
func (s *Session) CheckBucket(ctx context.Context, region, bucket string) error {
	bucket = bucketIn(region, bucket)
	if err := cmp.Or(ValidateRegion(region), ValidateBucket(bucket)); err != nil {
		return err
	}
	target := object{region: region, bucket: bucket}
	location, _ := s.locations.Get(ctx, target, func() (string, error) { return s.bucketLocation(ctx, target) })
	if location != "" && location != region {
		return fmt.Errorf("the bucket %q is in %s, and RFS in %s reads only from its own region; "+
			"make a bucket in each region, and put {region} into the name", bucket, location, region)
	}
	return ctx.Err()
}

func (s *Session) bucketLocation(ctx context.Context, target object) (location string, err error) {
	call := Call{Operation: "GetBucketMetadata", Service: OBS, Region: target.region, Meaning: obsMeaning, as: s.keys}
	err = s.retry(ctx, call, func(x *exchange) error {
		client, err := s.obsClient(target.region, x.credentials, x)
		if err != nil {
			return err
		}
		metadata, err := client.GetBucketMetadata(&obs.GetBucketMetadataInput{Bucket: target.bucket})
		if err == nil {
			location = metadata.Location
		}
		return err
	})
	if errors.Is(err, ErrForbidden) {
		return "", nil // remembered, since it would be the same each time
	}
	return location, err
}

// Upload stores data as a private object and gives a signed link to it. The key must follow from the data: a session
// uploads to each key once.
func (s *Session) Upload(ctx context.Context, region, bucket, key string, data []byte) (link string, err error) {
	if err := s.CheckBucket(ctx, region, bucket); err != nil {
		return "", err
	}
	bucket = bucketIn(region, bucket)
	target := object{region, bucket, key}
	if link, err = s.signLink(ctx, target); err != nil {
		return "", err
	}
	_, err = s.uploads.Get(ctx, target, func() (struct{}, error) { return struct{}{}, s.put(ctx, target, data) })
	if err != nil {
		return "", fmt.Errorf("uploading to bucket %q in %s: %w", bucket, region, err)
	}
	return link, nil
}

// signLink refuses to make a link that is too long for RFS.
func (s *Session) signLink(ctx context.Context, target object) (string, error) {
	keys, err := s.keys(ctx)
	if err != nil {
		return "", err
	}
	client, err := s.obsClient(target.region, keys, s.transport)
	if err != nil {
		return "", err
	}
	signed, err := client.CreateSignedUrl(&obs.CreateSignedUrlInput{
		Method: obs.HttpMethodGet, Bucket: target.bucket, Key: target.key, Expires: int(linkLifetime.Seconds()),
	})
	if err != nil {
		return "", err
	}
	link := defaultPort.ReplaceAllString(signed.SignedUrl, "$1/")
	if len(link) > maxLinkLength {
		return "", fmt.Errorf("a signed link to the upload would have %d characters, and RFS takes %d. "+
			"It holds the security token of these temporary keys, which has %d. "+
			"Sign in with permanent keys, or upload the file yourself and give a link to it",
			len(link), maxLinkLength, len(keys.securityToken))
	}
	return link, nil
}

func (s *Session) put(ctx context.Context, target object, data []byte) error {
	call := Call{
		Operation: "PutObject", Service: OBS, Region: target.region, Write: true, Meaning: obsMeaning, as: s.keys,
	}
	return s.retry(ctx, call, func(x *exchange) error {
		client, err := s.obsClient(target.region, x.credentials, x)
		if err != nil {
			return err
		}
		input := &obs.PutObjectInput{Body: bytes.NewReader(data)}
		input.Bucket = target.bucket
		input.Key = target.key
		input.ContentLength = int64(len(data))
		input.ContentMD5 = obs.Base64Md5(data)
		_, err = client.PutObject(input)
		return err
	})
}

// obsClient puts the bucket in the host name, as RFS demands of a link, unless the endpoint is an IP address.
func (s *Session) obsClient(region string, keys credentials, transport http.RoundTripper) (*obs.ObsClient, error) {
	return obs.New(keys.accessKey, keys.secretKey, s.endpoint(OBS, region),
		obs.WithSecurityToken(keys.securityToken), obs.WithSignature(obs.SignatureObs),
		obs.WithUserAgent(s.settings.UserAgent),
		obs.WithHttpClient(&http.Client{Transport: transport}), obs.WithMaxRetryCount(0))
}

// obsMeaning sorts out OBS's 403, which also covers what other services answer with 401.
func obsMeaning(_ int, code string) []error {
	switch code {
	case "AccessDenied":
		return []error{ErrDenied}
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "RequestTimeTooSkewed", "ExpiredToken":
		return []error{ErrUnauthenticated}
	}
	return nil
}
