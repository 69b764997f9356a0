package gpubin

import (
	"slices"

	"github.com/anywarp/anywarp/internal/target"
)

// An Obstacle is what keeps NVIDIA code from a GPU, going by their targets alone.
type Obstacle int

// The obstacles.
const (
	NoObstacle      Obstacle = iota
	OtherGeneration          // the code is newer, or is machine code of an older family
	OneArchitecture          // it has the suffix a
	OneFamily                // it has the suffix f
	ForTegra                 // a Tegra's cubins run on no other GPU
	OnTegra                  // and it takes no other's
	OnOrin                   // but for Orin, with a recent driver
)

// tegra lists the integrated GPUs, which stand outside the rule that a cubin runs on later minor versions.
var tegra = []int{53, 62, 72, orin, thor}

const orin, thor = 87, 110

// renamed gives Thor the number that it has had since CUDA 13.
func renamed(sm int) int {
	if sm == 101 {
		return thor
	}
	return sm
}

// intermediate lists the kinds of image that can be compiled for later generations.
var intermediate = []Kind{PTX, LTOIR, Bitcode}

// ObstacleOn is for an image in one of NVIDIA's formats.
func (i Image) ObstacleOn(device target.ID) Obstacle {
	code, gpu := renamed(i.Target.SM()), renamed(device.SM())
	family := code/10 == gpu/10 && code <= gpu
	switch {
	case i.Target.SM() > gpu, !family && !slices.Contains(intermediate, i.Kind):
		return OtherGeneration
	case i.Suffix == "a" && code != gpu:
		return OneArchitecture
	case i.Suffix == "f" && !family:
		return OneFamily
	case i.Kind != Cubin || code == gpu:
		return NoObstacle
	case slices.Contains(tegra, code):
		return ForTegra
	case gpu == orin:
		return OnOrin
	case slices.Contains(tegra, gpu):
		return OnTegra
	}
	return NoObstacle
}

// RunsOn goes by the targets alone. A driver may still find the code too new.
func (i Image) RunsOn(device target.ID) bool {
	switch i.Kind {
	case CodeObject:
		id := i.Target
		if id.Processor == device.Generic() {
			id.Processor = device.Processor
		}
		return device.SM() == 0 && id.RunsOn(device)
	case Cubin, PTX:
		obstacle := i.ObstacleOn(device)
		return device.SM() != 0 && (obstacle == NoObstacle || obstacle == OnOrin)
	}
	return false
}
