package loader

import (
	"go/build"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// buildContext describes the build that made this binary. The environment in
// which it runs has no say.
var buildContext = sync.OnceValue(func() build.Context {
	context := build.Context{
		GOOS:        runtime.GOOS,
		GOARCH:      runtime.GOARCH,
		Compiler:    runtime.Compiler,
		ReleaseTags: build.Default.ReleaseTags,
		BuildTags:   []string{DeviceTag},
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return context
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-tags":
			context.BuildTags = append(context.BuildTags, strings.Split(setting.Value, ",")...)
		case "-race", "-msan", "-asan":
			context.BuildTags = append(context.BuildTags, setting.Key[1:])
		case "CGO_ENABLED":
			context.CgoEnabled = setting.Value == "1"
		case "GOAMD64":
			for _, level := range []string{"v1", "v2", "v3", "v4"} {
				if level <= setting.Value {
					context.ToolTags = append(context.ToolTags, "amd64."+level)
				}
			}
		}
	}
	return context
})
