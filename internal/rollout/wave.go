package rollout

import (
	"fmt"
	"maps"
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
