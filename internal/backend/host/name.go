package host

import (
	"cmp"
	"runtime"
	"strings"
	"sync"
)

var cpuName = sync.OnceValue(func() string {
	return cmp.Or(strings.TrimSpace(cpuModel()), runtime.GOARCH+" CPU")
})
