// Package endurance tests what a long-lived process relies on: that memory stays
// flat under load, and that a device which is lost says so on every later call.
package endurance
