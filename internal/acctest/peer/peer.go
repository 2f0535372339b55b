// Package peer keeps the official Huawei Cloud provider on a mock. Left to itself, that provider asks the instance
// metadata for keys, and public hosts for its account's type and for upgrades.
package peer

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// Source is the official provider's address.
const Source = "registry.terraform.io/huaweicloud/huaweicloud"

// Identity holds the arguments of a provider block that leave either provider no key or id to look for.
var Identity = fmt.Sprintf("region = %q\naccess_key = %q\nsecret_key = %q\ndomain_id = %q\nproject_id = %q\n",
	rfsmock.Region, rfsmock.AccessKey, rfsmock.SecretKey, rfsmock.DomainID,
	rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region))

// Endpoints gives the other arguments of the official provider's block.
func Endpoints(mockURL string) string {
	return fmt.Sprintf(`endpoints = { rfs = %[1]q, iam = %[1]q, bss = %[1]q }
auth_url = "%[1]s/v3"
skip_check_website_type = true
skip_check_upgrade = true
`, mockURL)
}
