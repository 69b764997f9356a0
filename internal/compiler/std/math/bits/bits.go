//go:build anywarp_device

package bits

const UintSize = 64

func onesCount[T uint32 | uint64](x T) T
func leadingZeros[T uint32 | uint64](x T) T
func reverse[T uint32 | uint64](x T) T
func mulHigh[T uint32 | uint64](x, y T) T

func OnesCount(x uint) int     { return OnesCount64(uint64(x)) }
func OnesCount8(x uint8) int   { return OnesCount32(uint32(x)) }
func OnesCount16(x uint16) int { return OnesCount32(uint32(x)) }
func OnesCount32(x uint32) int { return int(onesCount(x)) }
func OnesCount64(x uint64) int { return int(onesCount(x)) }

func LeadingZeros(x uint) int     { return LeadingZeros64(uint64(x)) }
func LeadingZeros8(x uint8) int   { return 8 - Len8(x) }
func LeadingZeros16(x uint16) int { return 16 - Len16(x) }
func LeadingZeros32(x uint32) int { return int(leadingZeros(x)) }
func LeadingZeros64(x uint64) int { return int(leadingZeros(x)) }

func Len(x uint) int     { return Len64(uint64(x)) }
func Len8(x uint8) int   { return Len32(uint32(x)) }
func Len16(x uint16) int { return Len32(uint32(x)) }
func Len32(x uint32) int { return 32 - LeadingZeros32(x) }
func Len64(x uint64) int { return 64 - LeadingZeros64(x) }

func TrailingZeros(x uint) int     { return TrailingZeros64(uint64(x)) }
func TrailingZeros8(x uint8) int   { return TrailingZeros32(uint32(x) | 1<<8) }
func TrailingZeros16(x uint16) int { return TrailingZeros32(uint32(x) | 1<<16) }
func TrailingZeros32(x uint32) int { return LeadingZeros32(reverse(x)) }
func TrailingZeros64(x uint64) int { return LeadingZeros64(reverse(x)) }

func Reverse(x uint) uint       { return uint(reverse(uint64(x))) }
func Reverse8(x uint8) uint8    { return uint8(reverse(uint32(x)) >> 24) }
func Reverse16(x uint16) uint16 { return uint16(reverse(uint32(x)) >> 16) }
func Reverse32(x uint32) uint32 { return reverse(x) }
func Reverse64(x uint64) uint64 { return reverse(x) }

func ReverseBytes(x uint) uint       { return uint(ReverseBytes64(uint64(x))) }
func ReverseBytes16(x uint16) uint16 { return x<<8 | x>>8 }

func ReverseBytes32(x uint32) uint32 {
	return uint32(ReverseBytes16(uint16(x)))<<16 | uint32(ReverseBytes16(uint16(x>>16)))
}

func ReverseBytes64(x uint64) uint64 {
	return uint64(ReverseBytes32(uint32(x)))<<32 | uint64(ReverseBytes32(uint32(x>>32)))
}

func RotateLeft(x uint, k int) uint       { return rotate(x, k, 64) }
func RotateLeft8(x uint8, k int) uint8    { return rotate(x, k, 8) }
func RotateLeft16(x uint16, k int) uint16 { return rotate(x, k, 16) }
func RotateLeft32(x uint32, k int) uint32 { return rotate(x, k, 32) }
func RotateLeft64(x uint64, k int) uint64 { return rotate(x, k, 64) }

type unsigned interface {
	uint | uint8 | uint16 | uint32 | uint64
}

func rotate[T unsigned](x T, k int, width uint32) T {
	left := uint32(k) & (width - 1)
	return x<<left | x>>(width-left)
}

func Add(x, y, carry uint) (sum, carryOut uint)       { return add(x, y, carry) }
func Add32(x, y, carry uint32) (sum, carryOut uint32) { return add(x, y, carry) }
func Add64(x, y, carry uint64) (sum, carryOut uint64) { return add(x, y, carry) }

func add[T unsigned](x, y, carry T) (sum, carryOut T) {
	if sum = x + y + carry; x+y < x || sum < carry {
		return sum, 1
	}
	return sum, 0
}

func Sub(x, y, borrow uint) (difference, borrowOut uint)       { return sub(x, y, borrow) }
func Sub32(x, y, borrow uint32) (difference, borrowOut uint32) { return sub(x, y, borrow) }
func Sub64(x, y, borrow uint64) (difference, borrowOut uint64) { return sub(x, y, borrow) }

func sub[T unsigned](x, y, borrow T) (difference, borrowOut T) {
	if x < y || x-y < borrow {
		return x - y - borrow, 1
	}
	return x - y - borrow, 0
}

func Mul(x, y uint) (high, low uint)       { return uint(mulHigh(uint64(x), uint64(y))), x * y }
func Mul32(x, y uint32) (high, low uint32) { return mulHigh(x, y), x * y }
func Mul64(x, y uint64) (high, low uint64) { return mulHigh(x, y), x * y }
