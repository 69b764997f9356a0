package threads

import "github.com/anywarp/anywarp/internal/conformance/check"

// Checks returns this part of the suite.
func Checks() []check.Check { return nil }
