package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	binary "github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// deployInMock times the mock's own work on a deployment, with the official provider planning it if there is one.
func deployInMock(b *bench) (lines []line, err error) {
	const resources = 50
	work := fmt.Sprintf("The mock deploys %d resources", resources)
	inferred, err := timeDeployment(rfsmock.Config{}, resources)
	lines = append(lines, single(work, inferred, wallTime, atMost(3)))
	if err != nil || b.peer == "" {
		return lines, err
	}

	start := time.Now()
	provider, err := binary.Start(b.ctx, b.peer)
	if err != nil {
		return nil, err
	}
	started := sample{wall: time.Since(start)}
	bridged, err := timeDeployment(rfsmock.Config{Provider: provider}, resources)
	return append(lines,
		single(work+", with `-provider`", bridged, wallTime, atMost(3)),
		single("The mock starts the official provider", started, wallTime, noTarget),
	), errors.Join(err, provider.Close())
}

func timeDeployment(config rfsmock.Config, resources int) (sample, error) {
	mock := rfsmock.New(config)
	defer mock.Close()
	var template strings.Builder
	template.WriteString(stackTemplate) // which has two
	for i := range resources - 2 {
		fmt.Fprintf(&template, subnetBlock, 0, i+1)
	}
	content := rfsmock.Content{Template: template.String(), VarsBody: firstRelease.VarsBody}
	start := time.Now()
	err := mock.Colleague().Deploy("network", content)
	return sample{wall: time.Since(start)}, err
}
