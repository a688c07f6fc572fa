package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

const module = "github.com/hindcast/hindcast"

// findSource returns the root of the source that the running program was built from.
func findSource(ctx context.Context) (string, error) {
	// Unless paths were trimmed, the compiler recorded the checkout or the module cache's copy.
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		if root := moduleRoot(ctx, filepath.Dir(file)); root != "" {
			return root, nil
		}
	}
	// Only go install records a checksum.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == module && info.Main.Sum != "" {
		return download(ctx, info.Main.Version)
	}
	executable, _ := os.Executable()
	for _, dir := range []string{filepath.Dir(executable), "."} {
		if root := moduleRoot(ctx, dir); root != "" {
			return root, nil
		}
	}
	return "", errors.New("cannot find Hindcast's source: run this in its checkout, install it with go install, or use a release build")
}

// moduleRoot returns the root of this module if dir is inside it, or else "".
func moduleRoot(ctx context.Context, dir string) string {
	root, err := goCommand(ctx, dir, "list", "-m", "-f", `{{if eq .Path "`+module+`"}}{{.Dir}}{{end}}`)
	if err != nil {
		return ""
	}
	return root
}

func download(ctx context.Context, version string) (string, error) {
	out, err := goCommand(ctx, os.TempDir(), "mod", "download", "-json", module+"@"+version)
	var answer struct{ Dir, Error string }
	err = errors.Join(err, json.Unmarshal([]byte(out), &answer))
	if err != nil {
		return "", fmt.Errorf("fetch the source of %s: %w %s", version, err, answer.Error)
	}
	return answer.Dir, nil
}
