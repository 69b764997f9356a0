package primitive

import (
	"os"
	"strconv"
)

func knob(name string, value int) int {
	if n, err := strconv.Atoi(os.Getenv("K_" + name)); err == nil {
		return n
	}
	return value
}

var (
	kMapBytes     = knob("MAPBYTES", 32)
	kAcross       = knob("ACROSS", 8)
	kRedBytes     = knob("REDBYTES", 64)
	kWaves        = knob("WAVES", 4)
	kColMembers   = knob("COLMEMBERS", 8)
	kMaxMembers   = knob("MAXMEMBERS", 256)
	kShortRowPack = knob("SHORTPACK", 1)
)
