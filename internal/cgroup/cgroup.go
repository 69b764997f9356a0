// Package cgroup finds the Linux control groups that limit this process.
package cgroup

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Folders returns those of the process's group and its ancestors, for one controller, in either
// version of the hierarchy. A container may mount only its own group, as the root, so some may not exist.
func Folders(root fs.FS, controller string) (folders []string) {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		mount := "sys/fs/cgroup"
		if slices.Contains(strings.Split(controllers, ","), controller) {
			mount += "/" + controller
		} else if controllers != "" {
			continue
		}
		for dir := path.Join(mount, path.Clean("/"+group)); len(dir) >= len(mount); dir = path.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}
