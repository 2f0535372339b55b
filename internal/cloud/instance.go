package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// metadataHost serves an ECS instance the keys of its agency.
const metadataHost = "169.254.169.254"

func (s *Session) instanceKeys(ctx context.Context) (credentials, error) {
	keys, err := s.askInstance(ctx)
	if err != nil {
		return credentials{}, fmt.Errorf("use_instance_metadata needs an ECS instance with an agency: %w", err)
	}
	return keys, nil
}

func (s *Session) askInstance(ctx context.Context) (credentials, error) {
	ask := func(operation, method, path string, header http.Header) ([]byte, error) {
		address := &url.URL{Scheme: "http", Host: metadataHost, Path: path}
		req := &http.Request{Method: method, URL: address, Header: header}
		return s.fetch(ctx, Call{Operation: operation, Once: true}, req)
	}
	header := http.Header{}
	lifetime := http.Header{"X-Metadata-Token-Ttl-Seconds": {"60"}}
	token, err := ask("GetMetadataToken", http.MethodPut, "/meta-data/latest/api/token", lifetime)
	failure, _ := errors.AsType[*Error](err)
	refused := failure != nil && failure.Status != 0 // as by an older host, which has no tokens
	switch {
	case err == nil:
		header.Set("X-Metadata-Token", string(token))
	case !refused:
		return credentials{}, err
	}
	body, err := ask("GetSecurityKey", http.MethodGet, "/openstack/latest/securitykey", header)
	if err != nil {
		return credentials{}, err
	}
	var reply issuedKeys
	if err := json.Unmarshal(body, &reply); err != nil {
		return credentials{}, err
	}
	return reply.credentials()
}
