//go:build !release

package site

import "github.com/hindcast/hindcast/internal/tools/site/wasm"

var loadProgram = wasm.Build
