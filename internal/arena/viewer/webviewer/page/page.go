// Package page holds the replay viewer's page and the script that loads it.
package page

import "embed"

// Files is the page as it is served.
//
//go:embed index.html loader.js
var Files embed.FS
