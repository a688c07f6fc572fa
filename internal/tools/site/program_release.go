//go:build release

package site

import (
	"embed"
	"io/fs"
)

//go:embed all:embedded
var embedded embed.FS

// Embedded holds the arena's programs, as go generate wrote them.
var Embedded, _ = fs.Sub(embedded, "embedded") // fails only for a bad name
