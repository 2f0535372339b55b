package template

import (
	"fmt"
	"testing"
)

func BenchmarkMegabyte(b *testing.B) {
	for name, shape := range shapes {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := shape(1_000_000); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

const subnet = `resource "huaweicloud_vpc_subnet" "f%ds%%d" {
  name       = "${var.name}-subnet"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = cidrsubnet(var.cidr, 8, 1)
  gateway_ip = cidrhost(cidrsubnet(var.cidr, 8, 1), 1)
  tags       = { team = "network" }
}
`

// BenchmarkLargestDirectory does what a plan does with 100 files of 1 MB in all.
func BenchmarkLargestDirectory(b *testing.B) {
	dir := writeDir(b, manyFiles(MaxFiles, func(i int) string { return numbered(40, fmt.Sprintf(subnet, i)) }))
	plan := func(b *testing.B) {
		t := must(LoadDir(dir))
		t.SHA256()
		t.Outputs()
		if _, err := t.Zip(); err != nil || t.Check() != nil {
			b.Fatal(err, t.Check())
		}
	}
	b.Run("first", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			fileCache.recent, fileCache.older, templateCache.recent, templateCache.older = nil, nil, nil, nil
			plan(b)
		}
	})
	b.Run("again", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			plan(b)
		}
	})
}

func BenchmarkDistinctSmallTemplates(b *testing.B) {
	b.ReportAllocs()
	text := typedVariables + numbered(2, fmt.Sprintf(subnet, 0)) +
		`output "id" { value = huaweicloud_vpc_subnet.f0s0.id }`
	for b.Loop() {
		if err := read(text); err != nil {
			b.Fatal(err)
		}
	}
}
