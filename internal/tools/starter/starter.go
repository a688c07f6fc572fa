// Package starter writes the game that hindcast new starts a project with.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/bindings"
)

// Module is the library's module.
const Module = "github.com/hindcast/hindcast"

// The go command skips a folder whose name starts with an underscore, so Ebitengine stays out of the
// library's module. In its files the word "starter" stands for the game's name.
//
//go:embed _game _three
var files embed.FS

// A Client is what a game is drawn with.
type Client string

// The clients. The game with Three is that of _game less its client, with the files of _three laid over it.
const (
	Ebiten Client = "ebiten"
	Three  Client = "three"
)

// A Library says which Hindcast a game is built on: a checkout's folder, or else a published version.
type Library struct{ Folder, Version string }

// Checkout returns the library that is in a folder.
func Checkout(folder string) (Library, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return Library{}, err
	}
	text, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
	if !regexp.MustCompile(`(?m)^module ` + regexp.QuoteMeta(Module) + `\s*$`).Match(text) {
		return Library{}, fmt.Errorf("%s is not a checkout of Hindcast: it has no go.mod for %s", folder, Module)
	}
	return Library{Folder: folder, Version: "v0.0.0"}, nil
}

// Write writes the game into a folder that is empty or absent, and names it after that folder. Its
// go.mod still needs go mod tidy.
func Write(dir string, library Library, client Client) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	name := gameName(filepath.Base(dir))
	if client == Three {
		err = errors.Join(copyFiles(dir, name, "_game", "_game/client"), copyFiles(dir, name, "_three", ""))
	} else {
		err = copyFiles(dir, name, "_game", "")
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod(name, library, client)), 0o666)
}

// copyFiles writes what is in one of the embedded folders, less a folder within it.
func copyFiles(dir, name, from, skipped string) error {
	rename := strings.NewReplacer("bindings/starter", "bindings/"+bindings.ModuleName(name), "starter", name, "Starter's", "The game's")
	dotted := strings.NewReplacer("gitignore", ".gitignore", "dockerignore", ".dockerignore")
	return fs.WalkDir(files, from, func(path string, entry fs.DirEntry, err error) error {
		target := filepath.Join(dir, dotted.Replace(strings.TrimPrefix(path, from)))
		switch {
		case err != nil:
			return err
		case path == skipped:
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		}
		text, _ := files.ReadFile(path) // it was only just listed
		return os.WriteFile(target, []byte(rename.Replace(string(text))), 0o666)
	})
}

// gameName makes of a folder's name one that suits a module, a program and an image.
func gameName(folder string) string {
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(folder), -1)
	name := strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-")
	// These would be taken for a version, for one of the game's folders, or on Windows for a device.
	if regexp.MustCompile(`^(|v\d+|client|rules|web|vendor|con|prn|aux|nul|com\d|lpt\d)$`).MatchString(name) {
		return strings.TrimPrefix(name+"-game", "-")
	}
	return name
}

func goMod(name string, library Library, client Client) string {
	text := fmt.Sprintf("module example.com/%s\n\ngo 1.26.0\n\nrequire (\n\t%s %s\n", name, Module, library.Version)
	if client == Ebiten {
		text += "\tgithub.com/hajimehoshi/ebiten/v2 v2.10.6\n\tgolang.org/x/image v0.49.0\n"
	}
	text += ")\n"
	if library.Folder != "" {
		text += fmt.Sprintf("\nreplace %s => %q\n", Module, library.Folder)
	}
	return text
}
