package frontbuild

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hindcast/hindcast/internal/tools/bindings"
)

// Page builds the npm project in a folder, after giving it bindings, and returns the files that it wrote.
func Page(ctx context.Context, folder string, files []bindings.File) (fs.FS, error) {
	manifest, err := os.Stat(filepath.Join(folder, "package.json"))
	if err != nil {
		return nil, fmt.Errorf("a front end must be an npm project: %w", err)
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return nil, errors.New("the npm command is not on PATH: install Node.js from https://nodejs.org, or give serve --web what build-web wrote")
	}
	if err := bindings.Write(filepath.Join(folder, "bindings"), files); err != nil {
		return nil, err
	}
	// npm writes this file last.
	installed, err := os.Stat(filepath.Join(folder, "node_modules", ".package-lock.json"))
	if err != nil || installed.ModTime().Before(manifest.ModTime()) {
		if err := npm(ctx, folder, "install", "--include=dev", "--no-audit", "--no-fund"); err != nil {
			return nil, err
		}
	}
	if err := npm(ctx, folder, "run", "build"); err != nil {
		return nil, err
	}
	dist := filepath.Join(folder, "dist")
	if _, err := os.Stat(filepath.Join(dist, "index.html")); err != nil {
		return nil, fmt.Errorf("npm run build must write the page: %w", err)
	}
	return os.DirFS(dist), nil
}

func npm(ctx context.Context, folder string, args ...string) error {
	cmd := exec.CommandContext(ctx, "npm", args...)
	cmd.Dir = folder
	_, err := run(cmd)
	return err
}
