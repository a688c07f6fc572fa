// Package page holds the web client's page and the script that loads its WebAssembly.
package page

import "embed"

// Files is the page as it is served.
//
//go:embed index.html loader.js
var Files embed.FS
