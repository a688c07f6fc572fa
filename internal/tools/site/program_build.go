//go:build !release

package site

import "io/fs"

// Embedded is nil, as only a release build holds the arena's programs.
var Embedded fs.FS
