package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// cliVariable names the CLI that runs templates, which need not be the one that runs the user's configuration.
const cliVariable = "RFS_MOCK_TERRAFORM"

// FindCLI returns the user's CLI: the path in TF_ACC_TERRAFORM_PATH, or else that of terraform or tofu on PATH.
func FindCLI() (string, error) {
	if cli := os.Getenv("TF_ACC_TERRAFORM_PATH"); cli != "" {
		return cli, nil
	}
	for _, name := range []string{"terraform", "tofu"} {
		if cli, err := exec.LookPath(name); err == nil {
			return cli, nil
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH, and TF_ACC_TERRAFORM_PATH is not set")
}

// A CLI is a program that can run templates.
type CLI struct {
	Path    string
	Release string // such as "Terraform v1.5.7"
}

// ChooseCLI returns the CLI to run templates with: the one in RFS_MOCK_TERRAFORM, else a Terraform 1.5 from anywhere
// on PATH, else the user's.
func ChooseCLI(ctx context.Context) (CLI, error) {
	if path := os.Getenv(cliVariable); path != "" {
		return IdentifyCLI(ctx, path)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as exec.LookPath does, run nothing from the working directory
		}
		if cli, err := IdentifyCLI(ctx, filepath.Join(dir, "terraform")); err == nil && cli.likeService() {
			return cli, nil
		}
	}
	path, err := FindCLI()
	if err != nil {
		return CLI{}, err
	}
	return IdentifyCLI(ctx, path)
}

var releasePattern = regexp.MustCompile(`(?m)^(Terraform|OpenTofu) v\S+`)

// IdentifyCLI asks the program at path for its release.
func IdentifyCLI(ctx context.Context, path string) (CLI, error) {
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	banner, err := cmd.Output()
	if err != nil {
		return CLI{}, fmt.Errorf("running %s: %w", path, err)
	}
	release := releasePattern.Find(banner)
	if release == nil {
		return CLI{}, fmt.Errorf("%s is neither Terraform nor OpenTofu", path)
	}
	return CLI{Path: path, Release: string(release)}, nil
}

func (c CLI) likeService() bool { return strings.HasPrefix(c.Release, "Terraform v1.5.") }

// Caveat says how the CLI differs from that of RFS. It is empty for Terraform 1.5.
func (c CLI) Caveat() string {
	if c.likeService() {
		return ""
	}
	return fmt.Sprintf("templates run on %s, which accepts more than the Terraform %s of RFS. "+
		"Set %s to the path of a Terraform 1.5.", c.Release, serviceVersion, cliVariable)
}
