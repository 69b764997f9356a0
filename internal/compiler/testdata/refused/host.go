//go:build !anywarp_device

package refused

func hostOnly() int { return 0 }

func hostFill(x []int) { clear(x) }

func (counter) hostOnly() int { return 0 }
