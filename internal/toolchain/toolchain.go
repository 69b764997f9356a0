// Package toolchain decides what becomes of a test that needs a vendor's tools.
package toolchain

import (
	"os"
	"testing"
)

// Variable names the environment variable that makes a missing toolchain a
// failure. CI sets it, so that a broken install cannot pass as a skip.
const Variable = "ANYWARP_REQUIRE_TOOLCHAINS"

// Missing ends the test, unless reason is nil.
func Missing(t testing.TB, reason error) {
	t.Helper()
	switch {
	case reason == nil:
	case os.Getenv(Variable) != "":
		t.Fatalf("%s is set, and: %v", Variable, reason)
	default:
		t.Skip(reason)
	}
}
