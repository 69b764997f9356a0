package opencl

import "os"

const poclMethodVariable = "POCL_WORK_GROUP_METHOD"

// steerPoCL picks the one of PoCL's ways to run a work-group on a core that gets
// barriers right. With its default, as of 7.1, every thread follows the first
// through a branch that comes after a barrier which the block might have skipped.
// PoCL takes the choice only from the environment, and reads it at each build.
func steerPoCL() error {
	if os.Getenv(poclMethodVariable) != "" {
		return nil
	}
	return os.Setenv(poclMethodVariable, "cbs")
}

// canSteerPoCL reports whether the release has that way.
func (c *claims) canSteerPoCL() bool {
	major, _ := versionIn("PoCL "+c.driver, "PoCL")
	return major >= 4
}
