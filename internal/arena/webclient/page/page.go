// Package page holds the web client's page.
package page

import "embed"

// Files is the page as it is served.
//
//go:embed index.html
var Files embed.FS
