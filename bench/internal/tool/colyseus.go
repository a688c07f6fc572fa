package tool

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// Colyseus returns the folder of its scripts, after installing what they need.
func Colyseus(ctx context.Context) (dir string, err error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", errors.New("node is not installed; it needs Node.js 20 or later")
	}
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	dir = filepath.Join(root, "bench", "colyseus")
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "@colyseus", "core")); err == nil {
		return dir, nil
	}
	_, err = Start(ctx, "npm", "ci", "--ignore-scripts", "--prefix", dir).Wait()
	return dir, err
}
