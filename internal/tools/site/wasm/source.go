package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// FindSource returns the root of the module that the running program was built from. near is one of
// its files, as the compiler recorded it.
func FindSource(ctx context.Context, near string) (string, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "", errors.New("this program was not built from a module")
	}
	main := info.Main
	// Unless paths were trimmed, that file is in the checkout or the module cache's copy.
	if filepath.IsAbs(near) {
		if root := moduleRoot(ctx, filepath.Dir(near), main.Path); root != "" {
			return root, nil
		}
	}
	// Only go install records a checksum.
	if main.Sum != "" {
		return download(ctx, main.Path+"@"+main.Version)
	}
	executable, _ := os.Executable()
	for _, dir := range []string{filepath.Dir(executable), "."} {
		if root := moduleRoot(ctx, dir, main.Path); root != "" {
			return root, nil
		}
	}
	return "", fmt.Errorf("cannot find the source of %s: run this in its checkout, or give serve --web what build-web wrote", main.Path)
}

// moduleRoot returns the root of a module if dir is inside it, or else "". A program that was built
// from a list of files names no module, and then any will do.
func moduleRoot(ctx context.Context, dir, module string) string {
	out, err := goCommand(ctx, dir, "list", "-m", "-f", "{{.Path}} {{.Dir}}")
	if err != nil {
		return ""
	}
	for line := range strings.Lines(out) {
		path, root, _ := strings.Cut(strings.TrimSpace(line), " ")
		if path == module || module == "" {
			return root
		}
	}
	return ""
}

// WorkspaceOf returns the go.work above dir if it includes dir's module, or else "off".
func WorkspaceOf(ctx context.Context, dir string) string {
	cmd := exec.CommandContext(ctx, "go", "env", "GOWORK", "GOMOD")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=", "GOFLAGS=")
	out, _ := cmd.Output()
	work, mod, _ := strings.Cut(string(out), "\n")
	if work == "" {
		return "off"
	}
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.GoMod}}")
	list.Dir = dir
	list.Env = cmd.Env
	members, _ := list.Output()
	if !slices.Contains(strings.Split(string(members), "\n"), strings.TrimSpace(mod)) {
		return "off"
	}
	return work
}

func download(ctx context.Context, module string) (string, error) {
	out, err := goCommand(ctx, os.TempDir(), "mod", "download", "-json", module)
	var answer struct{ Dir, Error string }
	err = errors.Join(err, json.Unmarshal([]byte(out), &answer))
	if err != nil {
		return "", fmt.Errorf("fetch the source of %s: %w %s", module, err, answer.Error)
	}
	return answer.Dir, nil
}
