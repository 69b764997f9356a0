package engine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/pool"
	"github.com/anywarp/anywarp/internal/trace"
)

const limitVariable = "ANYWARP_MEMORY_LIMIT"

// total returns the device's memory. The engine enforces even that, because a
// system that overcommits would grant more, and kill the process later.
func (d *Device) total() int64 {
	if d.info.Memory > 0 {
		return d.info.Memory
	}
	return math.MaxInt / 2
}

// capacity returns the most that the pool may reserve.
func (d *Device) capacity() int64 { return d.limit.Load() }

// SetLimit bounds the memory that the pool reserves, and gives back its cache if
// it is over that. Zero, like any size beyond the device's, removes the limit.
func (d *Device) SetLimit(bytes int64) error {
	if least := int64(pool.SegmentSize(1)); bytes != 0 && bytes < least {
		return fmt.Errorf("a memory limit of %d bytes is below the %s that the pool takes at a time", bytes, FormatBytes(least))
	}
	if bytes == 0 || bytes > d.total() {
		bytes = d.total()
	}
	if d.limit.Store(bytes); d.Stats().Reserved > bytes {
		return d.Trim()
	}
	return nil
}

// Trim gives back the cached memory that no running work uses.
func (d *Device) Trim() error {
	for _, s := range d.openStreams() {
		s.poll()
	}
	d.growing.RLock()
	defer d.growing.RUnlock()
	return d.sweepAndTrim()
}

// A quota is so many bytes, or a share of each device's memory. The zero quota is no limit.
type quota struct {
	bytes int64
	share float64
}

var quotaForm = lazy.Regexp(`^(\d+(?:\.\d+)?) *(%|b?|[kmgt](?:i?b?))$`)

// quotaFromEnvironment reads sizes as Docker does, except that KB, MB, GB and TB are decimal.
func quotaFromEnvironment() (quota, error) {
	text := strings.TrimSpace(os.Getenv(limitVariable))
	if text == "" {
		return quota{}, nil
	}
	refuse := func(reason string) (quota, error) {
		return quota{}, fmt.Errorf("%s is %q, which %s; write it like 8GiB, 500M or 50%%, or unset it", limitVariable, text, reason)
	}
	parts := quotaForm().FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return refuse("is no size or percentage")
	}
	number, _ := strconv.ParseFloat(parts[1], 64) // one that overflows is infinite
	switch unit := parts[2]; unit {
	case "%":
		if number == 0 || number > 100 {
			return refuse("is not above 0% and at most 100%")
		}
		return quota{share: number / 100}, nil
	case "", "b":
	default:
		base := 1024.0
		if unit[1:] == "b" {
			base = 1000
		}
		number *= math.Pow(base, float64(1+strings.Index("kmgt", unit[:1])))
	}
	if least := pool.SegmentSize(1); number < float64(least) {
		return refuse("is below the " + FormatBytes(int64(least)) + " that the pool takes at a time")
	}
	return quota{bytes: int64(min(number, math.MaxInt64/2))}, nil
}

func (d *Device) limitFromEnvironment() error {
	q, err := quotaFromEnvironment()
	if err != nil || q == (quota{}) {
		return err
	}
	return d.SetLimit(max(q.bytes, int64(q.share*float64(d.total())), int64(pool.SegmentSize(1))))
}

// CheckEnvironment returns the error that any device would fail to open with.
func CheckEnvironment() error {
	_, limitErr := quotaFromEnvironment()
	_, traceErr := trace.Default()
	return errors.Join(limitErr, traceErr)
}
