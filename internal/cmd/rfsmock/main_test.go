package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestServesAtThePrintedEndpointUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		stopped <- run(ctx, nil, out)
		_ = out.Close()
	}()

	endpoint := printedEndpoint(t, bufio.NewScanner(printed))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/v3/projects", nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		t.Errorf("an unsigned call got %s", response.Status)
	}
	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestASingleReadingCanBeTakenOutOfTheOthers(t *testing.T) {
	want := rfsmock.OtherReadings()
	want.MaskedVars = false
	opts, err := parseOptions([]string{"-readings", "MaskedVars=false", "-other-readings"})
	if got := opts.config.Readings; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", &got, err, &want)
	}
}

func printedEndpoint(t *testing.T, lines *bufio.Scanner) string {
	t.Helper()
	for lines.Scan() {
		if value, ok := strings.CutPrefix(lines.Text(), "export HW_RFS_ENDPOINT="); ok {
			return strings.Trim(value, "'")
		}
	}
	t.Fatal("the mock did not start")
	return ""
}
