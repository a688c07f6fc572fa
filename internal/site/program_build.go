//go:build !release

package site

import "github.com/hindcast/hindcast/internal/site/wasm"

var loadProgram = wasm.Build
