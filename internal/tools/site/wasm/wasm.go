// Package wasm builds a main package of the running program's module as WebAssembly, with the Go toolchain on PATH.
package wasm

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Program is what a page needs to run Go code.
type Program struct {
	// Gzip is the WebAssembly module, stripped and compressed.
	Gzip []byte
	// Loader is the wasm_exec.js of the toolchain that built it.
	Loader []byte
	// Page, if set, is the front end that was built with it.
	Page fs.FS
}

// Unpack returns the module uncompressed.
func (p Program) Unpack() ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(p.Gzip))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// Build returns the program of pkg, a path from the module's root such as "./cmd/x".
// It reuses an earlier build if neither the source nor the toolchain has changed.
func Build(ctx context.Context, pkg string) (Program, error) {
	_, file, _, _ := runtime.Caller(0)
	return BuildNear(ctx, file, pkg)
}

// BuildNear is [Build] for a program of any module, one of whose source files is given.
func BuildNear(ctx context.Context, file, pkg string) (Program, error) {
	dir, err := RootNear(ctx, file)
	if err != nil {
		return Program{}, err
	}
	return Main{Package: pkg}.Build(ctx, dir)
}

// RootNear is [FindSource] for a caller that is about to build.
func RootNear(ctx context.Context, file string) (string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("the go command is not on PATH: install Go from https://go.dev/dl/, or give serve --web what build-web wrote")
	}
	return FindSource(ctx, file)
}

// Build is [Build] in the module that has a root.
func (m Main) Build(ctx context.Context, root string) (Program, error) {
	return buildIn(ctx, root, m, openCache())
}

func buildIn(ctx context.Context, dir string, main Main, c cache) (p Program, err error) {
	root, err := goCommand(ctx, dir, "env", "GOROOT")
	if err != nil {
		return p, err
	}
	p.Loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", loaderName))
	if err != nil {
		return p, err
	}
	scratch, err := os.MkdirTemp("", "hindcast-wasm-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(scratch)
	flags, err := trimmedFlags(ctx, dir, main, scratch)
	if err != nil {
		return p, err
	}
	target := append(flags, main.Package)
	key, err := fingerprint(ctx, dir, target)
	if err != nil {
		return p, err
	}
	p.Gzip = c.get(key)
	if _, err := p.Unpack(); err == nil { // gzip's checksum shows up a damaged file
		return p, nil
	}
	p.Gzip, err = link(ctx, dir, target, scratch)
	if err != nil {
		return p, err
	}
	if after, _ := fingerprint(ctx, dir, target); after == key { // nobody edited the source meanwhile
		c.put(key, p.Gzip)
	}
	return p, nil
}

// fingerprint compiles a target, which is flags and a package, and hashes the build IDs. Those cover
// every source file, embedded file and compiler setting.
func fingerprint(ctx context.Context, dir string, target []string) (string, error) {
	ids, err := goCommand(ctx, dir, append([]string{"list", "-deps", "-export", "-f", "{{.BuildID}}"}, target...)...)
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(ids))), err
}

func link(ctx context.Context, dir string, target []string, scratch string) ([]byte, error) {
	out := filepath.Join(scratch, "out.wasm")
	if _, err := goCommand(ctx, dir, append([]string{"build", "-ldflags=-s -w", "-o", out}, target...)...); err != nil {
		return nil, err
	}
	module, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // fails only for an unknown level
	_, err = w.Write(module)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

// cold are the packages that are built without inlining, which takes about 150 kB off the download.
// A page spends little time in most.
var cold = []string{
	"context", "crypto/...", "encoding/...", "fmt", "log/...", "math/big", "net/...", "os", "reflect", "strconv", "strings", "time",
	"bytes", "errors", "hash/...", "io/...", "math/rand/...", "sort", "sync", "syscall", "unicode/...", "unique", "vendor/...",
	"internal/godebug", "internal/poll", "internal/strconv", "internal/sync", "golang.org/x/...",
	"filippo.io/...", "github.com/bytemare/...", "github.com/flynn/...", "github.com/gtank/...",
	ours + "transport/...", ours + "internal/conn/...",
	ours + "internal/client", ours + "internal/host", ours + "internal/predict", ours + "internal/schema", ours + "internal/wire",
	ours + "internal/arena/app", ours + "internal/arena/gfx/...", ours + "internal/arena/level", ours + "internal/arena/render",
	ours + "internal/arena/rules", ours + "internal/arena/shell/...", ours + "internal/arena/sound", ours + "internal/arena/stage",
	ours + "internal/arena/ui", ours + "internal/arena/webclient", ours + "internal/input", ours + "internal/base/stored",
	strings.TrimSuffix(ours, "/"), ours + "internal/sim", ours + "internal/state/...", ours + "internal/view", ours + "internal/codec",
	ours + "internal/arena/body", ours + "internal/arena/nav", ours + "internal/base/clock", ours + "internal/base/inbox",
	ours + "internal/record", ours + "internal/replicate", ours + "internal/match", "bufio", "compress/...", "path/...", "internal/reflectlite",
	"internal/fmtsort", "internal/bisect", "weak", "maps", "slices", "iter", "container/...", "internal/filepathlite",
	"internal/stringslite", "internal/syscall/...", "runtime/debug", "syscall/js", "sync/atomic", ours + "geom",
}

const ours = "github.com/hindcast/hindcast/"

func goFlags() string {
	flags := []string{"-trimpath", "-buildvcs=false"}
	for _, pattern := range cold {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return strings.Join(flags, " ")
}

// goCommand runs go for WebAssembly, whatever flags the user has set for other work.
func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK="+WorkspaceOf(ctx, dir), "GOFLAGS="+goFlags())
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), err
}
