//go:build release

package site

import (
	"context"
	"embed"
	"errors"
	"path"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

//go:embed all:embedded
var embedded embed.FS

func loadProgram(_ context.Context, pkg string) (wasm.Program, error) {
	module, moduleErr := embedded.ReadFile("embedded/" + path.Base(pkg) + ".wasm.gz")
	loader, loaderErr := embedded.ReadFile("embedded/wasm_exec.js")
	if moduleErr != nil || loaderErr != nil {
		return wasm.Program{}, errors.New("this release was built without it: run go generate ./internal/tools/site first")
	}
	return wasm.Program{Gzip: module, Loader: loader}, nil
}
