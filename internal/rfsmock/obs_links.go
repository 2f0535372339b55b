package rfsmock

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
)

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
	case !fits(s.buckets[bucket].region, p.region):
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
