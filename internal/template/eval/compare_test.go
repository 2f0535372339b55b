package eval_test

import (
	"fmt"
	"strings"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

const (
	network = `
variable "cidr" { default = "10.0.0.0/16" }
variable "zones" { default = ["a", "b"] }
variable "owner" { default = "ops" }
provider "huaweicloud" { region = "north" }
data "images" "linux" { name = "linux" }
resource "vpc" "main" {
  name = "main"
  cidr = var.cidr
}
resource "subnet" "zone" {
  for_each = toset(var.zones)
  vpc_id   = vpc.main.id
  name     = "${vpc.main.name}-${each.key}"
  tags     = { owner = var.owner }
  lifecycle { ignore_changes = [tags] }
}
module "app" {
  source    = "./inner"
  subnet_id = subnet.zone["a"].id
  image     = data.images.linux.id
}
output "it" {
  value = {
    vpc     = vpc.main.id
    name    = vpc.main.name
    status  = vpc.main.status
    owner   = var.owner
    subnets = { for zone, subnet in subnet.zone : zone => subnet.id }
    list    = values(subnet.zone)[*].id
    url     = "http://${module.app.id}"
    image   = data.images.linux.id
  }
}
`
	app = `
variable "subnet_id" { type = string }
variable "image" {}
resource "server" "web" {
  image = var.image
  dynamic "nic" {
    for_each = [var.subnet_id]
    content { subnet_id = nic.value }
  }
}
output "id" { value = server.web.id }
`
)

func TestCompareFindsEveryInstanceThatMayChange(t *testing.T) {
	t.Parallel()
	const moved = "moved {\n from = vpc.main\n to = vpc.core\n}\n"
	for name, test := range map[string]struct {
		edits        []string
		values, want string
	}{
		"nothing": {},
		"another spelling": {
			edits: []string{
				`name = "main"`, `name = lower("MAIN")`, "vpc_id   = vpc.main.id", `vpc_id = "${(vpc.main).id}"`,
			},
		},
		"an ignored argument": {values: `owner = "dev"`},
		"a key for another":   {values: `zones = ["a", "c"]`, want: `- subnet.zone["b"]; + subnet.zone["c"]`},
		"a data source": {
			edits: []string{`name = "linux"`, `name = "bsd"`}, want: "~ module.app.server.web [image]",
		},
		"an argument that leaves": {
			edits: []string{`  name     = "${vpc.main.name}-${each.key}"`, ""}, values: `zones = ["a", "b"]`,
			want: `~ module.app.server.web [nic]; ~ subnet.zone["a"] [name]; ~ subnet.zone["b"] [name]`,
		},
		"a change that cascades": {
			values: `cidr = "10.1.0.0/16"`,
			want: `~ module.app.server.web [nic]; ~ subnet.zone["a"] [vpc_id]; ~ subnet.zone["b"] [vpc_id]; ` +
				`~ vpc.main [cidr]`,
		},
		"a move": {
			edits: []string{
				`"vpc" "main"`, `"vpc" "core"`, "vpc.main", "vpc.core", `module "app"`, moved + `module "app"`,
			},
		},
		"a count that is added": {
			edits: []string{`name = "main"`, "name = \"main\"\ncount = 1", "vpc.main", "vpc.main[0]"},
		},
		"a clock": {
			edits: []string{`  image     = data.images.linux.id`, "image = timestamp()"},
			want:  "~ module.app.server.web [image]",
		},
		"the provider": {
			edits: []string{"north", "south"},
			want: `~ module.app.server.web [image nic provider]; ~ subnet.zone["a"] [provider vpc_id]; ` +
				`~ subnet.zone["b"] [provider vpc_id]; ~ vpc.main [provider]`,
		},
	} {
		edited := strings.NewReplacer(test.edits...).Replace(network)
		expectEqual(t, name, compared(evaluate(t, network, "", app), evaluate(t, edited, test.values, app)), test.want)
	}
}

func compared(before, after *eval.Evaluation) string {
	var lines []string
	for _, difference := range eval.Compare(before, after) {
		switch address := difference.Instance().Address; {
		case difference.Before == nil:
			lines = append(lines, "+ "+address)
		case difference.After == nil:
			lines = append(lines, "- "+address)
		default:
			lines = append(lines, fmt.Sprint("~ ", address, " ", difference.Arguments))
		}
	}
	return strings.Join(lines, "; ")
}

func TestCompareFindsChangesThatNoArgumentShows(t *testing.T) {
	t.Parallel()
	const (
		root = `
resource "vpc" "main" {
  name = "main"
  tags = { owner = "ops" }
}
resource "key" "main" { count = 2 }
data "subnets" "all" { vpc = vpc.main.name }
resource "server" "web" {
  subnet = data.subnets.all.id
  tags   = { a = 1, b = 2 }
  lifecycle { ignore_changes = [subnet_cidr, tags["a"]] }
}
resource "disk" "data" {
  size = 1
  lifecycle { ignore_changes = all }
}
module "store" {
  source     = "./inner"
  providers  = { cloud = cloud.north }
  depends_on = [key.main]
}
module "cache" {
  source     = "./inner"
  depends_on = [module.store]
}
`
		store = `
data "zones" "all" {}
resource "database" "main" { zone = data.zones.all.names[0] }
`
		bothDatabases = "~ module.cache.database.main [zone]; ~ module.store.database.main [zone]"
	)
	for name, test := range map[string]struct{ from, to, want string }{
		"nothing": {},
		"a data source that waits for what it reads": {"ops", "dev", "~ server.web [subnet]; ~ vpc.main [tags]"},
		"one whose module waits for a creation":      {"count = 2", "count = 3", "+ key.main[2]; " + bothDatabases},
		"or for a deletion":                          {"count = 2", "count = 1", "- key.main[1]; " + bothDatabases},
		"an argument that is no longer ignored":      {"ignore_changes = all", "", "~ disk.data [size]"},
		"a part of one":                              {`tags["a"]`, `tags["b"]`, "~ server.web [tags]"},
		"more that is ignored":                       {`tags["a"]`, `tags["a"], tags["b"]`, ""},
		"another provider for a module": {
			"cloud.north", "cloud.south",
			"~ module.cache.database.main [zone]; ~ module.store.database.main [provider zone]",
		},
	} {
		edited := strings.Replace(root, test.from, test.to, 1)
		expectEqual(t, name, compared(evaluate(t, root, "", store), evaluate(t, edited, "", store)), test.want)
	}
}

func TestCompareFindsChangesOfSensitivityAndOfType(t *testing.T) {
	t.Parallel()
	const (
		root = `
variable "zones" {
  default = ["a"]
}
variable "owner" {
  default = "ops"
}
variable "credential" {
  sensitive = true
  default   = "t"
}
resource "huaweicloud_vpc" "main" {
  tags  = { owner = var.owner, token = var.credential }
  zones = var.zones
}
data "huaweicloud_subnet" "one" { vpc_id = huaweicloud_vpc.main.id }
resource "huaweicloud_rds" "main" { subnet_id = data.huaweicloud_subnet.one.id }
resource "terraform_data" "zones" { triggers_replace = var.zones }
resource "huaweicloud_eip" "main" {
  lifecycle { replace_triggered_by = [huaweicloud_vpc.main] }
}
resource "huaweicloud_disk" "main" { name = module.names.disk }
resource "huaweicloud_backup" "main" {
  lifecycle { replace_triggered_by = [huaweicloud_disk.main] }
}
module "names" { source = "./inner" }
output "owner" {
  value = var.owner
}
`
		names = "output \"disk\" {\n  value = \"data\"\n}"
		tags  = "~ huaweicloud_eip.main [replace_triggered_by]; ~ huaweicloud_rds.main [subnet_id]"
	)
	for name, test := range map[string]struct{ from, to, want string }{
		"a variable beside a sensitive one": {`default = "ops"`, "default = \"ops\"\nsensitive = true", tags},
		"one that is no longer sensitive":   {"sensitive = true", "", tags},
		"a call of sensitive":               {"owner = var.owner,", "owner = sensitive(var.owner),", tags},
		"a call of nonsensitive":            {"= var.credential", "= nonsensitive(var.credential)", tags},
		"another way to the same map": {
			"{ owner = var.owner, token = var.credential }",
			"tomap({ owner = var.owner, token = var.credential })", tags,
		},
		"another name for a secret": {"credential", "password", ""},
		"one for another": {
			"}\nvariable \"credential\" {\n  sensitive = true", "sensitive = true\n}\nvariable \"credential\" {", tags,
		},
		"a module's output": {
			`= "data"`, "= \"data\"\nsensitive = true", "~ huaweicloud_backup.main [replace_triggered_by]",
		},
		"an output of the template": {"value = var.owner", "value = var.owner\nsensitive = true", ""},
		"a type, where any is taken": {
			`default = ["a"]`, "default = [\"a\"]\ntype = list(string)", "~ terraform_data.zones [triggers_replace]",
		},
	} {
		edit := func(text string) string { return strings.ReplaceAll(text, test.from, test.to) }
		after := evaluate(t, edit(root), "", edit(names))
		expectEqual(t, name, compared(evaluate(t, root, "", names), after), test.want)
	}
}

func TestCompareTellsApartTheEntriesOfWhatHoldsASecret(t *testing.T) {
	t.Parallel()
	const (
		root = `
variable "token" { sensitive = true }
resource "vpc" "main" {}
locals {
  all = merge({ port = 1, token = var.token }, { vpc = vpc.main.id })
}
module "m" { source = "./inner" }
resource "database" "merged" { vpc = local.all.vpc }
resource "database" "passed" { vpc = module.m.link.vpc }
`
		inner = `
resource "vpc" "main" {}
output "link" {
  value     = { port = 1, vpc = vpc.main.id }
  sensitive = true
}`
	)
	edit := strings.NewReplacer("port = 1", "port = 2").Replace
	after := evaluate(t, edit(root), `token = "t"`, edit(inner))
	expectEqual(t, "the changes", compared(evaluate(t, root, `token = "t"`, inner), after), "")
	for _, resource := range after.Instances() {
		expectEqual(t, resource.Address, resource.MayBeSensitive("vpc"), resource.Address == "database.passed")
	}
}

func TestCompareLeavesAloneWhatOnlySharesALocalWithASecret(t *testing.T) {
	t.Parallel()
	const root = `
variable "token" { sensitive = true }
locals {
  keys = { a = { size = 1, token = var.token } }
}
resource "disk" "main" { size = local.keys.a.size }
resource "key" "main" {
  for_each = { for name, key in local.keys : name => key if key.size > 0 }
  token    = each.value.token
}
`
	const given = `token = "t"`
	withSecond := strings.Replace(root, "keys = {", "keys = { b = { size = 2, token = var.token },", 1)
	for want, after := range map[string]*eval.Evaluation{
		`+ key.main["b"]`:         evaluate(t, withSecond, given, ""),
		`~ key.main["a"] [token]`: evaluate(t, root, "", ""),
	} {
		expectEqual(t, "the changes", compared(evaluate(t, root, given, ""), after), want)
	}
}

func TestAnOutputStaysKnownWhereThatIsProvable(t *testing.T) {
	t.Parallel()
	var present ctyjson.SimpleJSONValue
	if err := present.UnmarshalJSON([]byte(`{"vpc": "V", "name": "main", "status": "OK", "owner": "ops",
		"subnets": {"a": "A", "b": "B"}, "list": ["A", "B"], "url": "http://S", "image": "I"}`)); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		edits           []string
		values, touched string
		want            string
	}{
		"a variable": {
			values: `owner = "dev"`,
			want: `{"image":"?","list":["A","B"],"name":"main","owner":"?","status":"?",` +
				`"subnets":{"a":"A","b":"B"},"url":"http://S","vpc":"V"}`,
		},
		"a subnet that comes between": {
			values: `zones = ["a", "aa", "b"]`, touched: `subnet.zone["aa"]`,
			want: `{"image":"?","list":["A","?","?"],"name":"main","owner":"ops","status":"?",` +
				`"subnets":{"a":"A","aa":"?","b":"B"},"url":"http://S","vpc":"V"}`,
		},
		"replacements": {
			touched: "vpc.main module.app.server.web",
			want: `{"image":"?","list":["A","B"],"name":"?","owner":"ops","status":"?",` +
				`"subnets":{"a":"A","b":"B"},"url":"?","vpc":"?"}`,
		},
		"another expression": {
			edits: []string{"http:", "https:", "vpc     = vpc.main.id", "vpc = upper(vpc.main.id)"},
			want: `{"image":"?","list":["A","B"],"name":"main","owner":"ops","status":"?",` +
				`"subnets":{"a":"A","b":"B"},"url":"?","vpc":"?"}`,
		},
		"a new moved block": {
			edits: []string{`module "app"`, "moved {\n from = vpc.old\n to = vpc.main\n}\nmodule \"app\""},
			want: `{"image":"?","list":["?","?"],"name":"?","owner":"ops","status":"?",` +
				`"subnets":{"a":"?","b":"?"},"url":"?","vpc":"?"}`,
		},
	} {
		after := evaluate(t, strings.NewReplacer(test.edits...).Replace(network), test.values, app)
		update := eval.NewUpdate(evaluate(t, network, "", app), after, func(resource *eval.Instance, _ string) bool {
			return !strings.Contains(test.touched, resource.Address)
		})
		expectEqual(t, name, asJSON(t, update.Output("it", present.Value)), test.want)
	}
}

func TestWhatASensitiveVariableGoesIntoIsFollowed(t *testing.T) {
	t.Parallel()
	instances := evaluate(t, `
variable "password" { sensitive = true }
locals {
  settings = { user = "admin", script = base64encode("echo ${var.password}") }
}
resource "a" "first" {
  name   = "plain"
  script = local.settings.script
  nested { lines = [for line in [var.password] : upper(line)] }
}
resource "a" "second" {
  name   = a.first.id
  script = a.first.script
  nested { lines = [sensitive("x")] }
}
module "m" {
  source = "./inner"
  script = length(var.password) > 3 ? "long" : "short"
}`, `password = "secret"`, `
variable "script" {}
resource "a" "third" {
  name   = "plain"
  script = var.script
}`).Instances()
	expectEqual(t, "instances", len(instances), 3)
	sensitive := map[string]bool{"name": false, "id": false, "script": true, "nested": true, "computed": true}
	for _, instance := range instances {
		for attribute, want := range sensitive {
			expectEqual(t, instance.Address+"."+attribute, instance.MayBeSensitive(attribute), want)
		}
	}
}

func TestASensitiveVariableIsFollowedIntoADynamicBlockInJSON(t *testing.T) {
	t.Parallel()
	const dynamic = `{"rule": {"for_each": [1], "content": {"key": "${upper(var.password)}"}}}`
	for _, blocks := range []string{dynamic, "[" + dynamic + "]"} {
		resource := evaluate(t, `{"variable": {"password": {"sensitive": true}},
			"resource": {"a": {"b": {"rule": {"key": "plain"}, "dynamic": `+blocks+`}}}}`,
			`password = "secret"`, "").Instances()[0]
		expectEqual(t, blocks, resource.MayBeSensitive("rule"), true)
	}
}

func TestAKeyOfASensitiveMapIsFollowedThroughAMerge(t *testing.T) {
	t.Parallel()
	resource := evaluate(t, `
variable "users" { sensitive = true }
locals {
  users = [for name, _ in merge(var.users, { zz = a.other.id }) : { name = name, id = a.other.id }]
}
resource "a" "first" { name = local.users[0].name }
resource "a" "other" {}`, `users = { secret = "x" }`, "").Instances()[0]
	expectEqual(t, resource.Address, resource.MayBeSensitive("name"), true)
}
