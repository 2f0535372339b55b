package rfsmock

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

type bucket struct {
	owner   string // domain id
	region  string // empty if RFS can read it from every region
	objects map[string]object
}

type object struct {
	data   []byte
	public bool
}

var obsOperations = []operation{
	{"PutObject", "PUT /{bucket}/{key...}", 200, (*Server).putObject},
	{"GetObject", "GET /{bucket}/{key...}", 200, (*Server).getObject},
	{"GetObjectMetadata", "HEAD /{bucket}/{key...}", 200, (*Server).getObject},
	{"GetBucketMetadata", "HEAD /{bucket}", 200, (*Server).getBucketMetadata},
}

// CreateBucket gives the first account an empty bucket in a region, unless the bucket exists.
func (s *Server) CreateBucket(name, region string) {
	s.locked(func() { s.createBucket(name, DomainID, region) })
}

func (s *Server) createBucket(name, owner, region string) *bucket {
	if s.buckets[name] == nil {
		s.buckets[name] = &bucket{owner: owner, region: region, objects: map[string]object{}}
	}
	return s.buckets[name]
}

// PutObject stores a private object, in a new bucket in Region if need be, and returns a link
// to it that is signed for an hour.
func (s *Server) PutObject(bucket, key string, data []byte) string {
	s.locked(func() { s.createBucket(bucket, DomainID, Region).objects[key] = object{data: data} })
	return s.SignedLink(bucket, key, time.Hour)
}

// PutPublicObject is PutObject for an object that anyone may read. Its link has no signature.
func (s *Server) PutPublicObject(bucket, key string, data []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.createBucket(bucket, DomainID, Region).objects[key] = object{data: data, public: true}
	return s.url + objectPath(bucket, key)
}

// SignedLink returns a link to an object of the first account, which lasts for the given time.
func (s *Server) SignedLink(bucket, key string, lifetime time.Duration) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signLink(s.credentials[AccessKey], bucket, key, lifetime)
}

// Objects returns the contents of a bucket by key.
func (s *Server) Objects(bucket string) map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	contents := map[string][]byte{}
	if b := s.buckets[bucket]; b != nil {
		for key, o := range b.objects {
			contents[key] = o.data
		}
	}
	return contents
}

func objectPath(bucket, key string) string {
	return (&url.URL{Path: "/" + bucket + "/" + key}).EscapedPath()
}

func (s *Server) putObject(c *call) (any, error) {
	b, err := s.ownBucket(c)
	if err != nil {
		return nil, err
	}
	sum := md5.Sum(c.body)
	if sent := c.Header.Get("Content-MD5"); sent != "" && sent != base64.StdEncoding.EncodeToString(sum[:]) {
		return nil, obsRefusal(http.StatusBadRequest, "BadDigest", "Content-MD5 does not match the content")
	}
	acl := cmp.Or(c.Header.Get("X-Obs-Acl"), c.Header.Get("X-Amz-Acl"))
	b.objects[c.PathValue("key")] = object{data: c.body, public: strings.HasPrefix(acl, "public-read")}
	return objectReply(c.body, nil), nil
}

func (s *Server) getObject(c *call) (any, error) {
	data, err := s.readObject(c.caller, c.PathValue("bucket"), c.PathValue("key"))
	if err != nil {
		return nil, err
	}
	return objectReply(data, data), nil
}

func (s *Server) getBucketMetadata(c *call) (any, error) {
	b, err := s.ownBucket(c)
	if err != nil {
		return nil, err
	}
	return &reply{status: http.StatusOK, header: http.Header{"X-Obs-Bucket-Location": {b.region}}}, nil
}

func objectReply(content, body []byte) *reply {
	return &reply{status: http.StatusOK, body: body, header: http.Header{
		"Etag":         {fmt.Sprintf(`"%x"`, md5.Sum(content))},
		"Content-Type": {"application/octet-stream"},
	}}
}

func (s *Server) bucket(name string) (*bucket, error) {
	if b := s.buckets[name]; b != nil {
		return b, nil
	}
	return nil, obsRefusal(http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist")
}

// ownBucket returns the bucket in the call's path, if it is the caller's and the caller may make the call.
func (s *Server) ownBucket(c *call) (*bucket, error) {
	b, err := s.bucket(c.PathValue("bucket"))
	if err != nil {
		return nil, err
	}
	if !b.ownedBy(c.caller) || !c.caller.may(c) {
		return nil, errAccessDenied
	}
	return b, nil
}

// ownedBy is false for the nil caller, who is anonymous.
func (b *bucket) ownedBy(caller *Credential) bool { return caller != nil && caller.DomainID == b.owner }

// readObject takes a nil caller for an anonymous one.
func (s *Server) readObject(caller *Credential, bucket, key string) ([]byte, error) {
	b, err := s.bucket(bucket)
	if err != nil {
		return nil, err
	}
	o, exists := b.objects[key]
	switch {
	case !o.public && !b.ownedBy(caller):
		return nil, errAccessDenied
	case !exists:
		return nil, obsRefusal(http.StatusNotFound, "NoSuchKey", "The specified key does not exist")
	}
	return o.data, nil
}

// obsError is a refusal by OBS, which speaks XML.
type obsError struct {
	XMLName xml.Name `xml:"Error"`
	status  int
	Code    string
	Message string
}

func obsRefusal(status int, code, message string) error {
	return &obsError{status: status, Code: code, Message: message}
}

func obsForbidden(code, message string) error { return obsRefusal(http.StatusForbidden, code, message) }

var errAccessDenied = obsForbidden("AccessDenied", "Access Denied")

func (e *obsError) Error() string { return e.Code + ": " + e.Message }

func (e *obsError) reply() *reply {
	body, _ := xml.Marshal(e) // two strings always encode
	return &reply{status: e.status, code: e.Code, body: body, header: http.Header{"Content-Type": {"application/xml"}}}
}
