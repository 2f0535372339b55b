package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Pair is the place of an instance: one region of one account.
type Pair struct{ Region, Account string }

// String returns "region/account", the address that RFS uses.
func (p Pair) String() string { return p.Region + "/" + p.Account }

// ParsePair is the inverse of Pair.String.
func ParsePair(address string) Pair {
	region, account, _ := strings.Cut(address, "/")
	return Pair{region, account}
}

func (p Pair) alone() Rectangle { return Rectangle{[]string{p.Region}, []string{p.Account}} }

func sortedPairs[V any](m map[Pair]V) []Pair {
	return slices.SortedFunc(maps.Keys(m), comparePairs)
}

func comparePairs(a, b Pair) int {
	return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Account, b.Account))
}

// Rectangle is every one of some regions in every one of some accounts: the only shape that one
// call can address.
type Rectangle struct{ Regions, Accounts []string }

// Pairs lists the rectangle's pairs.
func (r Rectangle) Pairs() []Pair {
	pairs := make([]Pair, 0, len(r.Regions)*len(r.Accounts))
	for _, region := range r.Regions {
		for _, account := range r.Accounts {
			pairs = append(pairs, Pair{region, account})
		}
	}
	return pairs
}

// cover splits sorted pairs into disjoint rectangles that hold nothing else. Finding the fewest
// is NP-hard, so it takes the better of slicing by region and slicing by account, which never
// needs more rectangles than there are regions.
func cover(pairs []Pair) []Rectangle {
	accountsOf, regionsOf := map[string][]string{}, map[string][]string{}
	for _, pair := range pairs {
		accountsOf[pair.Region] = append(accountsOf[pair.Region], pair.Account)
		regionsOf[pair.Account] = append(regionsOf[pair.Account], pair.Region)
	}
	var byRegion, byAccount []Rectangle
	for _, regions := range groupKeys(accountsOf) {
		byRegion = append(byRegion, Rectangle{regions, accountsOf[regions[0]]})
	}
	for _, accounts := range groupKeys(regionsOf) {
		byAccount = append(byAccount, Rectangle{regionsOf[accounts[0]], accounts})
	}
	if len(byAccount) < len(byRegion) {
		return byAccount
	}
	return byRegion
}

// groupKeys groups the keys that have equal lists.
func groupKeys(lists map[string][]string) [][]string {
	var groups [][]string
	index := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		list := strings.Join(lists[key], "\n")
		if _, ok := index[list]; !ok {
			index[list] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[list]] = append(groups[index[list]], key)
	}
	return groups
}
