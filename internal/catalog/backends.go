package catalog

import (
	"github.com/anywarp/anywarp/internal/backend/cuda"
	"github.com/anywarp/anywarp/internal/backend/hip"
	"github.com/anywarp/anywarp/internal/backend/host"
	"github.com/anywarp/anywarp/internal/backend/opencl"
	"github.com/anywarp/anywarp/internal/backend/sim"
)

// Default is the process's catalog. Of two devices of one kind, that of the
// earlier backend wins.
var Default = newCatalog([]source{
	{backends: []string{"cuda"}, kinds: []string{"gpu"}, list: cuda.Devices},
	{backends: []string{"hip"}, kinds: []string{"gpu"}, list: hip.Devices},
	{backends: []string{"host"}, kinds: []string{"cpu"}, list: host.Devices},
	{backends: []string{"opencl"}, list: opencl.Devices, likely: opencl.MayHaveIntelGPU},
	{backends: []string{"level_zero"}, byName: true, within: "opencl", narrow: opencl.LevelZero},
	{backends: []string{"sim32", "sim64"}, byName: true, list: sim.Devices},
})
