package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func requiring(name, source, version string) string {
	return fmt.Sprintf("terraform {\n required_providers {\n %s = { source = %q, version = %q }\n}\n}\n",
		name, source, version)
}

const (
	officialSource = "huawei.com/provider/huaweicloud"
	inventory      = "huawei.com/private-provider/inventory"
)

func TestInitFailsWhereThatOfRFSDoes(t *testing.T) {
	t.Parallel()
	const (
		notFound = " was not found in any of the search locations"
		noMatch  = "no available releases match the given constraints "
	)
	callsChild := requiring("huaweicloud", officialSource, ">= 1.50.0") + `module "child" { source = "./child" }`
	for _, test := range []struct{ root, child, want string }{
		{
			root: requiring("huaweicloud", "huaweicloud/huaweicloud", ">= 1"),
			want: "registry.terraform.io/huaweicloud/huaweicloud" + notFound,
		},
		{root: `resource "huaweicloud_vpc" "a" {}`, want: "registry.terraform.io/hashicorp/huaweicloud" + notFound},
		{root: `{"resource": {"aws_s3_bucket": {"a": {}}}}`, want: "registry.terraform.io/hashicorp/aws" + notFound},
		{root: requiring("huaweicloud", officialSource, "99.0.0"), want: noMatch + "99.0.0"},
		{root: requiring("huaweicloud", officialSource, "1.39.0"), want: noMatch + "1.39.0"}, // retired
		{root: requiring("inventory", inventory, "= 2.0.0"), want: noMatch + "= 2.0.0"},
		{root: requiring("inventory", inventory, ">= 1.0.0"), want: inventory + " needs an exact version"},
		{root: `terraform {
		  required_providers { inventory = { source = "` + inventory + `" } }
		}`, want: inventory + " needs an exact version"},
		{root: requiring("other", inventory+"2", "1.0.0"), want: inventory + "2" + notFound},
		{root: callsChild, child: `data "huaweicloud_vpc" "a" {}`, want: "hashicorp/huaweicloud" + notFound},
		{
			root:  callsChild,
			child: requiring("huaweicloud", officialSource, "< 1.50.0"),
			want:  noMatch + "< 1.50.0, >= 1.50.0",
		},
		{root: `variable "a" { colour = 1 }`, want: `An argument named "colour" is not expected here.`},
		{
			root: `terraform { required_version = ">= 1.5.5" }`,
			want: "line 1: This configuration does not support Terraform version 1.5.2.",
		},
	} {
		s := newStack(t, "")
		s.Files = mainFile(test.root)
		s.Files["child/main.tf"] = []byte(test.child)
		s.ProviderVersions, s.PrivateProviders = ">= 1.40.0, < 2", map[string][]string{inventory: {"1.0.0"}}
		failure := s.try(s.engine.Apply).Failure
		if failure == nil || !failure.Init || !strings.HasSuffix(failure.Error(), test.want) {
			t.Errorf("%s\ngot %v, want a failed init with %q", test.root, failure, test.want)
		}
	}
}

func TestAProviderMayHaveAnyLocalName(t *testing.T) {
	t.Parallel()
	template := requiring("cloud", officialSource, "~> 1.60") + `resource "huaweicloud_vpc" "a" { provider = cloud }`
	expect(t, len(newStack(t, template).apply().Resources), 1)
}

func TestAnErrorAfterInitIsNoFailedInit(t *testing.T) {
	t.Parallel()
	s := newStack(t, network+`output "a" { value = huaweicloud_vpc.missing.id }`)
	expect(t, s.try(s.engine.Apply).Failure.Init, false)
}

func TestTerraform15IsChosenWhereverItIsOnPath(t *testing.T) {
	install := func(release string) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "terraform"), []byte("#!/bin/sh\necho "+release), 0o700); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	newer, same := install("Terraform v1.15.5"), install("Terraform v1.5.7")
	caveat := func() string {
		cli, err := engine.ChooseCLI(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return cli.Caveat()
	}
	t.Setenv("RFS_MOCK_TERRAFORM", "")
	t.Setenv("TF_ACC_TERRAFORM_PATH", "")
	t.Setenv("PATH", newer+string(os.PathListSeparator)+same)
	expect(t, caveat(), "")
	t.Setenv("PATH", newer)
	expect(t, strings.HasPrefix(caveat(), "templates run on Terraform v1.15.5"), true)
	t.Setenv("RFS_MOCK_TERRAFORM", filepath.Join(same, "terraform"))
	expect(t, caveat(), "")
}
