//go:build thorough

package sim

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestClocksJoinLikeMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	clocks, models := []*clock{nil}, []map[actor]moment{{}}
	var actors []actor
	for range 60 {
		actors = append(actors, actor(random.Uint64N(8)<<random.IntN(46)|random.Uint64N(4)))
	}
	for range 500 {
		i, j := random.IntN(len(clocks)), random.IntN(len(clocks))
		who, when := actors[random.IntN(len(actors))], moment(random.IntN(100))
		joined, model := join(clocks[i], join(clockOf(who, when), clocks[j])), maps.Clone(models[i])
		model[who] = max(model[who], when)
		for _, a := range actors {
			if model[a] = max(model[a], models[j][a]); joined.of(a) != model[a] {
				t.Fatalf("actor %#x is at %d, want %d", a, joined.of(a), model[a])
			}
		}
		clocks, models = append(clocks, joined), append(models, model)
	}
}
