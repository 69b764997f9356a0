package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// claims are what a driver says about a device.
type claims struct {
	platform, platformVersion                string
	name, version, language, driver, profile string
	extensions                               []string

	kind, floats                                       uint64
	vendor, units, addressBits, littleEndian, compiler uint32
	memory, largestBuffer, shared, constant            int64
	groupItems, parameterBytes                         int
	unified                                            bool // it shares the host's memory
	subGroupSizes                                      []int
}

func (l *loader) claimsOf(platform, id uintptr) (claims, error) {
	p, q := l.query(clGetPlatformInfo, platform), l.query(clGetDeviceInfo, id)
	c := claims{
		platform: p.text(platformName), platformVersion: p.text(platformVersion),
		name: q.text(deviceName), version: q.text(deviceVersion), language: q.text(languageVersion),
		driver: q.text(driverVersion), profile: q.text(deviceProfile), extensions: strings.Fields(q.text(deviceExtensions)),

		kind: scalar[uint64](q, deviceType), floats: scalar[uint64](q, singleConfig),
		vendor: scalar[uint32](q, vendorID), units: scalar[uint32](q, computeUnits), addressBits: scalar[uint32](q, addressBits),
		littleEndian: scalar[uint32](q, littleEndian), compiler: scalar[uint32](q, compilerAvailable),
		memory: scalar[int64](q, globalMemorySize), largestBuffer: scalar[int64](q, maxAllocation),
		shared: scalar[int64](q, localMemorySize), constant: scalar[int64](q, maxConstantSize),
		groupItems: scalar[int](q, maxWorkGroupSize), parameterBytes: scalar[int](q, maxParameterSize),
	}
	optional := l.query(clGetDeviceInfo, id)
	c.unified, c.subGroupSizes = scalar[uint32](optional, unifiedMemory) != 0, array[int](optional, subGroupSizes)
	return c, errors.Join(p.err, q.err)
}

func (c *claims) has(extensions ...string) bool {
	return !slices.ContainsFunc(extensions, func(e string) bool { return !slices.Contains(c.extensions, e) })
}

func (c *claims) isPoCL() bool { return c.platform == "Portable Computing Language" }

func (c *claims) kindName() string {
	switch {
	case c.kind&typeCPU != 0:
		return "cpu"
	case c.kind&typeGPU != 0:
		return "gpu"
	}
	return "accelerator"
}

// versionIn reads the number in a text such as "OpenCL C 1.2 PoCL". It gives 0.0 for any other.
func versionIn(text, prefix string) (major, minor int) {
	_, _ = fmt.Sscanf(text, prefix+" %d.%d", &major, &minor)
	return major, minor
}
