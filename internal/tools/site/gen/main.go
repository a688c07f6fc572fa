// Command gen writes the files that builds with the release tag embed. Run it by go generate ./internal/tools/site.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: gen FOLDER PACKAGE...")
	}
	folder := os.Args[1]
	for _, pkg := range os.Args[2:] {
		p, err := wasm.Build(context.Background(), pkg)
		if err == nil {
			err = errors.Join(
				os.WriteFile(filepath.Join(folder, path.Base(pkg)+".wasm.gz"), p.Gzip, 0o644),
				os.WriteFile(filepath.Join(folder, "wasm_exec.js"), p.Loader, 0o644))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
