// Command gen writes the files that builds with the release tag embed. Run it by go generate ./internal/site.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/hindcast/hindcast/internal/site/wasm"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: gen PACKAGE FOLDER")
	}
	p, err := wasm.Build(context.Background(), os.Args[1])
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(os.Args[2], "hindcast.wasm.gz"), p.Gzip, 0o644),
			os.WriteFile(filepath.Join(os.Args[2], "wasm_exec.js"), p.Loader, 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}
