package tosca

import (
	"regexp"
	"strings"
	"testing"
)

// The provider's tests deploy the blueprints in testdata, so what those use is known to work.
func TestTheSampleBlueprintsUseEverything(t *testing.T) {
	text := readFile(t, "testdata/elements.yaml")
	root, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	var collect func(path string, v *value)
	collect = func(path string, v *value) {
		used[path] = true
		for _, item := range v.items {
			collect(path, item)
		}
		for _, e := range v.entries {
			collect(path+"."+e.key, e.value)
		}
	}
	var expect func(path string, properties []*property)
	expect = func(path string, properties []*property) {
		for _, p := range properties {
			if !used[path+"."+p.Name] && p.Refused == "" {
				t.Errorf("no node has %s.%s", path, p.Name)
			}
			expect(path+"."+p.Name, p.Fields)
		}
	}
	for _, e := range elements().Elements {
		for _, n := range root.get("node_templates").entries {
			properties := n.value.get("properties")
			if properties != nil && n.value.get("type").text == "HuaweiCloud."+e.Type {
				collect(e.Type, properties)
				for _, a := range e.Attributes {
					used[e.Type+"#"+a.Name] = used[e.Type+"#"+a.Name] || strings.Contains(text, "["+n.key+", "+a.Name)
				}
			}
		}
		expect(e.Type, e.Properties)
		for _, a := range e.Attributes {
			if !used[e.Type+"#"+a.Name] {
				t.Errorf("nothing reads %s of %s", a.Name, e.Type)
			}
		}
	}
	language := readFile(t, "testdata/language.yaml")
	for _, word := range vocabulary() {
		if !regexp.MustCompile(word + `:|(type: |Cloud\.)` + word).MatchString(language) {
			t.Errorf("testdata/language.yaml does not use %s", word)
		}
	}
}

func TestEveryPropertyHasAnEffectOrSaysWhyNot(t *testing.T) {
	for _, e := range elements().Elements {
		var check func(path string, properties []*property)
		check = func(path string, properties []*property) {
			for _, p := range properties {
				name := path + p.Name
				inPattern := strings.Contains(elementsYAML, "<"+name+">") ||
					strings.Contains(elementsYAML, "<each."+p.Name+">") && p.Required
				hasCompanion := strings.Contains(elementsYAML, "each: "+name+"\n")
				if p.To+p.Refused+p.Warning+p.Remark == "" && p.Fields == nil && !inPattern && !hasCompanion {
					t.Errorf("%s of %s is dropped", name, e.Type)
				}
				check(name+".", p.Fields)
			}
		}
		check("", e.Properties)
	}
}

func TestElementsAreMappedAsTheirResourcesNeed(t *testing.T) {
	result := mustConvert(t, readFile(t, "testdata/elements.yaml"))
	expectText(t, result.Template,
		// A subnet has two ids.
		"vip_subnet_id = huaweicloud_vpc_subnet.subnet.ipv4_subnet_id",
		"network { uuid = huaweicloud_vpc_subnet.subnet.id }",
		"subnet_id = huaweicloud_vpc_subnet.subnet.ipv4_subnet_id address = "+
			"data.huaweicloud_compute_instance.by_server",
		`version = "4.0"`, `version = "8.0"`, `protocol = "tcp"`, `spec = "2"`, `start_time = "01:00-02:00"`,
		`device_type = "SCSI" multiattach = true`,
		`availability_zone = [var.zone, var.zone]`, `ha_replication_mode = "semisync"`,
		`flavor = "rds.pg.n1.large.2" availability_zone = [var.zone]`,
		`db_name = huaweicloud_rds_mysql_database.orders.name`,
		`name = "${var.stack_name}-ingress" share_type = "PER"`,
		`depends_on = [ huaweicloud_rds_mysql_account.account, huaweicloud_rds_mysql_database_privilege.account, `+
			`huaweicloud_vpc_subnet.subnet, ]`,
		"# Warning: volumeType is SATA",
	)
	if strings.Contains(result.Template, `"async"`) {
		t.Error("a database without a standby has a replication mode")
	}
	expectText(t, strings.Join(result.Warnings, "\n"), "blueprint:65: volumeType is SATA", "collate has no argument")
}
