package frontbuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

// Library builds a main package as the C library of a name, in a folder, and returns its path. It is
// for the system that GOOS, GOARCH and CC say.
func Library(ctx context.Context, root string, main wasm.Main, name, folder string) (string, error) {
	settings, err := run(goCommand(ctx, root, "env", "GOOS", "CC"))
	if err != nil {
		return "", err
	}
	system, compiler, _ := strings.Cut(strings.TrimSpace(settings), "\n")
	if words := strings.Fields(compiler); len(words) > 0 && !strings.ContainsAny(compiler, `"'`) {
		if _, err := exec.LookPath(words[0]); err != nil {
			return "", fmt.Errorf("a C library needs a C compiler, and %s is not on PATH; install it, or name another in CC", words[0])
		}
	}
	scratch, err := os.MkdirTemp("", "hindcast-library-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	overlay, err := main.Overlay(root, scratch, nil)
	if err != nil {
		return "", err
	}
	file, linkerFlags := libraryFile(system, name)
	built := filepath.Join(scratch, file)
	cmd := goCommand(ctx, root, "build", "-buildmode=c-shared", "-tags=hindcast_library", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w "+linkerFlags, overlay, "-o", built, main.Package)
	cmd.Env = append(cmd.Env, "CGO_ENABLED=1")
	if _, err := run(cmd); err != nil {
		return "", err
	}
	path := filepath.Join(folder, file)
	return path, install(built, path)
}

// libraryFile returns a library's file name, and the flags that let a program find it wherever it is moved.
func libraryFile(system, name string) (file, linkerFlags string) {
	switch system {
	case "windows":
		return name + ".dll", ""
	case "darwin", "ios":
		file = "lib" + name + ".dylib"
		return file, "-extldflags=-Wl,-install_name,@rpath/" + file
	}
	file = "lib" + name + ".so"
	return file, "-extldflags=-Wl,-soname," + file
}

// install copies a file under a new name and then renames it, as writing over a library crashes a program that has it loaded.
func install(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	partial := to + ".partial"
	err = os.WriteFile(partial, data, 0o777)
	if err == nil {
		err = os.Rename(partial, to)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return nil
}
