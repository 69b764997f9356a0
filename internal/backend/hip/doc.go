// Package hip is the backend for AMD's GPUs under ROCm 5, 6 and 7, and for
// Hygon's under DTK. It lists devices and loads kernels, prebuilt or compiled by
// hiprtc, and package driver does the rest.
package hip
