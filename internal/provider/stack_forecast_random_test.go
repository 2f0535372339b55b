package provider_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
)

// chainStack is one stack of a random chain. Its parent is the index of an earlier one, or -1.
type chainStack struct {
	parent             int
	input              string // the parent's output that it takes
	zone, note, shards string
}

const chainStackTemplate = rfsProviders + `
variable "from" { type = object({ id = string, zone = string }) }
variable "note" {}
variable "shards" { type = set(string) }

resource "huaweicloud_vpc_subnet" "main" {
  vpc_id      = var.from.id
  description = var.note
}
resource "huaweicloud_evs_volume" "shard" {
  for_each          = var.shards
  availability_zone = var.from.zone
}
output "subnet" { value = huaweicloud_vpc_subnet.main.id }
output "shards" { value = { for name, shard in huaweicloud_evs_volume.shard : name => shard.id } }
output "note" { value = upper(var.note) }
`

func (s *chainStack) edit(random *rand.Rand, index int) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	switch random.IntN(5) {
	case 0:
		s.parent = random.IntN(index+1) - 1
	case 1:
		s.input = pick("subnet", `shards["a"]`, "note")
	case 2:
		s.zone = pick("x", "y", "z")
	case 3:
		s.note = pick("one", "One", "two")
	default:
		s.shards = pick("a", "a b", "a c")
	}
}

func (s *chainStack) text(index int) string {
	id := `"outside"`
	if s.parent >= 0 {
		id = fmt.Sprintf("rfs_stack.s%d.outputs.%s", s.parent, s.input)
	}
	const vars = `vars = { from = { id = %s, zone = %q }, note = %q, shards = split(" ", %q) }`
	return stackBlock(fmt.Sprint("s", index), bodyArgument(chainStackTemplate),
		fmt.Sprintf(vars, id, s.zone, s.note, s.shards))
}

var (
	previewHeading = regexp.MustCompile(`^Warning: (?:Inside|Forecast for) stack "(\w+)"`)
	destroyedLine  = regexp.MustCompile(`^ *(?:-|-/\+) (huaweicloud_\S+)`)
)

// shownAsDestroyed lists "stack address" for each resource that a plan's warnings show as deleted or replaced.
func shownAsDestroyed(plan string) (shown []string) {
	stack := ""
	for line := range strings.Lines(plan) {
		if heading := previewHeading.FindStringSubmatch(line); heading != nil {
			stack = heading[1]
		} else if destroyed := destroyedLine.FindStringSubmatch(line); destroyed != nil {
			shown = append(shown, stack+" "+destroyed[1])
		}
	}
	return shown
}

func TestRandomChainsConvergeInOneApplyAndDestroyOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	const seeds, stacks, rounds = 2, 4, 4
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 15))
			m := acctest.StartMock(t)
			w := m.Workspace(factory)
			members := make([]chainStack, stacks)
			for i := range members {
				members[i] = chainStack{parent: i - 1, input: "subnet", zone: "x", note: "one", shards: "a"}
			}
			destructiveForecasts := 0
			for range rounds + 1 {
				for i := range members {
					members[i].edit(random, i)
					w.Write(fmt.Sprint("s", i, ".tf"), members[i].text(i))
				}
				plan, earlier := w.Plan(), len(m.Runs())
				plan.DoesNotSay("No preview")
				expectNoForecast(t, m)
				w.Apply(plan.File)
				expectNoForecast(t, m)
				for _, run := range m.Runs()[earlier:] {
					for _, address := range run.Deleted {
						if !slices.Contains(shownAsDestroyed(plan.Output), run.Stack+" "+address) {
							t.Fatalf("%s of %s was not shown:\n%s", address, run.Stack, plan.Output)
						}
						if plan.Contains(fmt.Sprintf("Forecast for stack %q", run.Stack)) {
							destructiveForecasts++
						}
					}
				}
			}
			w.ExpectNoChanges()
			if destructiveForecasts == 0 {
				t.Error("no forecast led to a deletion")
			}
		})
	}
}
