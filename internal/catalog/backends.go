package catalog

import (
	"github.com/anywarp/anywarp/internal/backend/cuda"
	"github.com/anywarp/anywarp/internal/backend/host"
	"github.com/anywarp/anywarp/internal/backend/sim"
)

// Default is the process's catalog. Of two devices of one kind, that of the
// earlier backend wins.
var Default = newCatalog([]source{
	{backends: []string{"cuda"}, kinds: []string{"gpu"}, list: cuda.Devices},
	{backends: []string{"host"}, kinds: []string{"cpu"}, list: host.Devices},
	{backends: []string{"sim32", "sim64"}, checker: true, list: sim.Devices},
}, []string{"hip", "opencl", "level_zero"})
