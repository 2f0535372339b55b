package rollout

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Wave is the instances that a rollout deals with before it goes on to others.
type Wave struct {
	Number int64
	Pairs  []Pair
}

// Waves returns the waves of some operations, in rising order.
func Waves(operations []Operation) []Wave {
	byWave := map[int64][]Operation{}
	for _, op := range operations {
		byWave[op.Wave] = append(byWave[op.Wave], op)
	}
	var waves []Wave
	for _, number := range slices.Sorted(maps.Keys(byWave)) {
		waves = append(waves, Wave{number, sortedPairs(Touched(byWave[number]))})
	}
	return waves
}

// DescribeWaves names each wave with the first of its instances.
func DescribeWaves(waves []Wave) string {
	paragraphs := make([]string, len(waves))
	for i, wave := range waves {
		paragraphs[i] = fmt.Sprintf("Wave %d, %s:\n%s", wave.Number, count(len(wave.Pairs)), List(wave.Pairs))
	}
	return strings.Join(paragraphs, "\n")
}

// EmptyWaves returns the waves of targets that have no instance although a later wave has, in rising order.
func EmptyWaves(targets map[string]Target, instances map[Pair]Spec) []int64 {
	empty, last := map[int64]bool{}, int64(math.MinInt64)
	for _, target := range targets {
		empty[target.Wave] = true
	}
	for _, spec := range instances {
		delete(empty, spec.Wave)
		last = max(last, spec.Wave)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(empty)), func(wave int64) bool { return wave > last })
}
