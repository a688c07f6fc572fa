package gfx

import "strings"

// IsSoftware reports whether a GL_RENDERER string names a CPU rasteriser.
func IsSoftware(renderer string) bool {
	renderer = strings.ToLower(renderer)
	for _, name := range []string{"swiftshader", "llvmpipe", "softpipe", "software", "basic render"} {
		if strings.Contains(renderer, name) {
			return true
		}
	}
	return false
}
