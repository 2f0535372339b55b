package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// actionOrder has deployments first, since the other actions take their content from the set.
var actionOrder = []rfs.SetAction{rfs.DeploySet, rfs.UpdateInstances, rfs.CreateInstances, rfs.DeleteInstances}

// schedule covers sorted pairs with the operations that they need, so that no region starts before those ahead of it
// in regionOrder are done. RFS keeps that order only within an operation.
func schedule(pairs []Pair, regionOrder []string, need func(Pair) Operation) []Operation {
	sliced := sliceByRegion(pairs, regionOrder, need)
	if len(regionOrder) == 0 || len(sliced) < 2 {
		return sliced
	}
	whole, inOrder := arrange(batch(pairs, need), regionOrder)
	if !inOrder || len(whole) >= len(sliced) {
		return sliced
	}
	// The first operation may have to bring the content that the others need.
	delaysContent := sliced[0].Action == rfs.DeploySet && whole[0].Action != rfs.DeploySet
	if delaysContent {
		return sliced
	}
	return whole
}

// sliceByRegion makes operations for one region after the other. A region's last operation takes in the next region
// too, if the same accounts need the same there.
func sliceByRegion(pairs []Pair, regionOrder []string, need func(Pair) Operation) (scheduled []Operation) {
	byRank := make([][]Pair, len(regionOrder)+1)
	for _, pair := range pairs {
		i := rank(pair.Region, regionOrder)
		byRank[i] = append(byRank[i], pair)
	}
	for _, ranked := range byRank {
		operations := batch(ranked, need)
		if len(scheduled) > 0 {
			last := &scheduled[len(scheduled)-1]
			if i := slices.IndexFunc(operations, last.continuedBy); i >= 0 {
				last.Regions = slices.Concat(last.Regions, operations[i].Regions)
				operations = slices.Delete(operations, i, i+1)
			}
		}
		scheduled = append(scheduled, operations...)
	}
	return scheduled
}

// arrange sorts operations and their regions, and reports whether that makes them keep the order as a whole.
func arrange(operations []Operation, regionOrder []string) (_ []Operation, inOrder bool) {
	compare := func(a, b string) int { return rank(a, regionOrder) - rank(b, regionOrder) }
	for i, op := range operations {
		operations[i].Regions = slices.SortedStableFunc(slices.Values(op.Regions), compare)
	}
	slices.SortStableFunc(operations, func(a, b Operation) int {
		byFirst := compare(a.Regions[0], b.Regions[0])
		byLast := compare(a.Regions[len(a.Regions)-1], b.Regions[len(b.Regions)-1])
		return cmp.Or(byFirst, byLast)
	})
	var regions []string
	for _, op := range operations {
		regions = append(regions, op.Regions...)
	}
	return operations, slices.IsSortedFunc(regions, compare)
}

func always(op Operation) func(Pair) Operation { return func(Pair) Operation { return op } }

// batch makes one operation of each rectangle of sorted pairs that need the same.
func batch(pairs []Pair, need func(Pair) Operation) (operations []Operation) {
	groups := map[batchKey][]Pair{}
	for _, pair := range pairs {
		key := need(pair).batchKey()
		groups[key] = append(groups[key], pair)
	}
	for _, key := range slices.SortedFunc(maps.Keys(groups), batchKey.compare) {
		op := need(groups[key][0])
		for _, rectangle := range cover(groups[key]) {
			op.Rectangle = rectangle
			operations = append(operations, op)
		}
	}
	return operations
}

// batchKey is equal for what one call can do.
type batchKey struct {
	action    int
	overrides string
}

func (op Operation) batchKey() batchKey {
	return batchKey{slices.Index(actionOrder, op.Action), op.leaves(nil).key()}
}

func (k batchKey) compare(other batchKey) int {
	return cmp.Or(k.action-other.action, cmp.Compare(k.overrides, other.overrides))
}

func (op Operation) continuedBy(next Operation) bool {
	return slices.Equal(op.Accounts, next.Accounts) && op.batchKey() == next.batchKey()
}

// rank places a region in an order. Those that it does not list share the last place.
func rank(region string, order []string) int {
	if i := slices.Index(order, region); i >= 0 {
		return i
	}
	return len(order)
}
