package checkpoint

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// The types of metadata that need more than their size to read.
const (
	int8Value, int16Value, int32Value, int64Value     = 1, 3, 5, 11
	uint8Value, uint16Value, uint32Value, uint64Value = 0, 2, 4, 10
	stringValue, arrayValue                           = 8, 9
)

// valueBytes is the size of each type of metadata, or for a string or an array, the least.
var valueBytes = [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8}

const (
	maxNameBytes = math.MaxUint16 // the format's limit on a key
	maxNesting   = 16
)

// A cursor reads a GGUF header. After an error it has nothing left, and returns zeros.
type cursor struct {
	file []byte
	at   int
	err  error
}

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.at = len(c.file)
}

// has fails unless so many things of a size could follow.
func (c *cursor) has(count, size uint64) bool {
	if count > uint64(len(c.file)-c.at)/size {
		c.fail("it is truncated: its header goes on past its %d bytes: %w", len(c.file), io.ErrUnexpectedEOF)
	}
	return c.err == nil
}

func (c *cursor) bytes(n uint64) []byte {
	if !c.has(n, 1) {
		return nil
	}
	c.at += int(n)
	return c.file[c.at-int(n) : c.at]
}

func (c *cursor) unsigned(size uint64) uint64 {
	var word [8]byte
	copy(word[:], c.bytes(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) text() []byte { return c.bytes(c.unsigned(8)) }

func (c *cursor) name() string {
	text := c.text()
	if len(text) > maxNameBytes {
		c.fail("it is corrupt: a name is %d bytes long", len(text))
		return ""
	}
	return string(text)
}

func (c *cursor) valueType() uint64 {
	kind := c.unsigned(4)
	if kind >= uint64(len(valueBytes)) {
		c.fail("it is corrupt: at byte %d, a value has the unknown type %d", c.at-4, kind)
		return 0
	}
	return kind
}

// value returns an int64 or a string. It passes over all else, and long strings, and returns nil.
func (c *cursor) value() any {
	switch kind := c.valueType(); kind {
	case uint8Value, uint16Value, uint32Value, uint64Value:
		return int64(min(c.unsigned(valueBytes[kind]), math.MaxInt64))
	case int8Value, int16Value, int32Value, int64Value:
		spare := 64 - 8*valueBytes[kind]
		return int64(c.unsigned(valueBytes[kind])<<spare) >> spare
	case stringValue:
		if text := c.text(); len(text) <= maxNameBytes {
			return string(text)
		}
	default:
		c.skip(kind, 1, 0)
	}
	return nil
}

// skip passes over values, such as a vocabulary's, without allocating.
func (c *cursor) skip(kind, count uint64, depth int) {
	switch {
	case !c.has(count, valueBytes[kind]):
	case depth > maxNesting:
		c.fail("it is corrupt: arrays are nested more than %d deep", maxNesting)
	case kind == stringValue:
		for ; count > 0 && c.err == nil; count-- {
			c.text()
		}
	case kind == arrayValue:
		for ; count > 0 && c.err == nil; count-- {
			c.skip(c.valueType(), c.unsigned(8), depth+1)
		}
	default:
		c.bytes(count * valueBytes[kind])
	}
}
