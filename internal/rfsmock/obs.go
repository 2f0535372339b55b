package rfsmock

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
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
	{"PutObject", "PUT /{bucket}/{key...}", http.StatusOK, (*Server).putObject},
	{"GetObject", "GET /{bucket}/{key...}", http.StatusOK, (*Server).getObject},
	{"GetObjectMetadata", "HEAD /{bucket}/{key...}", http.StatusOK, (*Server).getObject},
	{"GetBucketMetadata", "HEAD /{bucket}", http.StatusOK, (*Server).getBucketMetadata},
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
	b, err := s.bucket(c.PathValue("bucket"))
	if err != nil {
		return nil, err
	}
	if c.caller == nil || c.caller.DomainID != b.owner || !c.caller.may(c) {
		return nil, errAccessDenied
	}
	sum := md5.Sum(c.body)
	if sent := c.Header.Get("Content-MD5"); sent != "" && sent != base64.StdEncoding.EncodeToString(sum[:]) {
		return nil, &obsError{
			status: http.StatusBadRequest, Code: "BadDigest", Message: "Content-MD5 does not match the content",
		}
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
	b, err := s.bucket(c.PathValue("bucket"))
	if err != nil {
		return nil, err
	}
	if c.caller == nil || c.caller.DomainID != b.owner || !c.caller.may(c) {
		return nil, errAccessDenied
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
	return nil, &obsError{
		status: http.StatusNotFound, Code: "NoSuchBucket", Message: "The specified bucket does not exist",
	}
}

// readObject takes a nil caller for an anonymous one.
func (s *Server) readObject(caller *Credential, bucket, key string) ([]byte, error) {
	b, err := s.bucket(bucket)
	if err != nil {
		return nil, err
	}
	o, exists := b.objects[key]
	switch {
	case !o.public && (caller == nil || caller.DomainID != b.owner):
		return nil, errAccessDenied
	case !exists:
		return nil, &obsError{
			status: http.StatusNotFound, Code: "NoSuchKey", Message: "The specified key does not exist",
		}
	}
	return o.data, nil
}

// maxFileBytes limits the file behind a URI, and what a zip unpacks to.
const maxFileBytes = 1 << 20

// readURI gets the file behind a URI that a caller gave to RFS. It never touches the network.
// Its errors are plain, for the handler to put under its own code.
func (s *Server) readURI(p *project, uri string) ([]byte, error) {
	link, err := url.Parse(uri)
	if err != nil || link.Scheme+"://"+link.Host != s.url {
		return nil, fmt.Errorf("it is not a link to OBS at %s", s.url)
	}
	caller, err := s.verifyLink(http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	bucket, key, _ := strings.Cut(strings.TrimPrefix(link.Path, "/"), "/")
	data, err := s.readObject(caller, bucket, key)
	switch {
	case err != nil:
		return nil, err
	case cmp.Or(s.buckets[bucket].region, p.region) != p.region:
		return nil, fmt.Errorf("its bucket is not in %s", p.region)
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("the file is larger than %d bytes", maxFileBytes)
	}
	return data, nil
}

// RFS hands out content from a bucket of its own, with links signed by its own key.
const (
	contentBucket    = "rfs-content"
	contentAccessKey = "RFSSERVICEKEY"
	contentOwner     = "rfs"
)

func (s *Server) addContentBucket() {
	s.createBucket(contentBucket, contentOwner, "")
	s.credentials[contentAccessKey] = &Credential{
		AccessKey: contentAccessKey, SecretKey: rand.Text(), DomainID: contentOwner,
	}
}

// redirectTo answers a content call: a 307 to a signed link that lasts five minutes.
func (s *Server) redirectTo(fileName string, data []byte) *reply {
	return &reply{status: http.StatusTemporaryRedirect, header: http.Header{"Location": {s.publish(fileName, data)}}}
}

func (s *Server) publish(fileName string, data []byte) (link string) {
	key := uuid.NewString() + "/" + fileName
	s.buckets[contentBucket].objects[key] = object{data: data}
	s.unsaved = true // though the call may only read
	return s.signLink(s.credentials[contentAccessKey], contentBucket, key, 5*time.Minute)
}

// obsError is a refusal by OBS, which speaks XML.
type obsError struct {
	XMLName xml.Name `xml:"Error"`
	status  int
	Code    string
	Message string
}

var errAccessDenied = &obsError{status: http.StatusForbidden, Code: "AccessDenied", Message: "Access Denied"}

func (e *obsError) Error() string { return e.Code + ": " + e.Message }

func (e *obsError) reply() *reply {
	body, _ := xml.Marshal(e) // two strings always encode
	return &reply{status: e.status, code: e.Code, body: body, header: http.Header{"Content-Type": {"application/xml"}}}
}
