package main

import "fmt"

func importStacks(b *bench) ([]line, error) {
	size := scaled(b, 500)
	small, large, err := grow(b, size, func(t *trial, stacks int) sample {
		t.deployElsewhere(stacks)
		t.declare(layout{stacks: stacks}, 1)
		t.write("imports.tf", importBlocks(layout{stacks: stacks}))
		return t.expect(t.repeat("plan"), fmt.Sprintf("%d to import, 0 to add, 0 to change", stacks))
	})
	return growthLines("Plan the import of %s stacks", size, small, large), err
}

func queryStacks(b *bench) ([]line, error) {
	size := scaled(b, 500)
	small, large, err := grow(b, size, func(t *trial, stacks int) sample {
		t.deployElsewhere(stacks)
		t.write("main.tfquery.hcl", fmt.Sprintf(`list "rfs_stack" "all" {
  provider         = rfs
  include_resource = true
  limit            = %d
}
`, stacks))
		return t.expect(t.expect(t.repeat("query"), stackName(0)), stackName(stacks-1))
	})
	return growthLines("`terraform query` over %s stacks, with their content", size, small, large), err
}
