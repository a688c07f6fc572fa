package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/internal/tools/site"
	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

// callingFile returns the file from which this package was called, as the compiler recorded it.
func callingFile() string {
	ours := reflect.TypeFor[Game]().PkgPath() + "."
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ours) {
			return frame.File
		}
	}
}

// program returns what gets one of the game's packages as WebAssembly, or nil for none.
func (t *tool) program(pkg string) site.Loader {
	if pkg == "" {
		return nil
	}
	return func(ctx context.Context) (wasm.Program, error) {
		if t.Built != nil {
			return t.readBuilt(pkg)
		}
		return t.build(ctx, pkg)
	}
}

func (t *tool) readBuilt(pkg string) (wasm.Program, error) {
	if pkg == t.Front {
		return wasm.ReadWithPage(t.Built, pkg)
	}
	return wasm.Read(t.Built, pkg)
}

func (t *tool) build(ctx context.Context, pkg string) (wasm.Program, error) {
	if pkg == t.Front {
		return t.buildFront(ctx)
	}
	return wasm.BuildNear(ctx, t.source, pkg)
}

func (t *tool) page() listen.Page {
	return listen.Page{Title: t.Name, Files: t.Page, Program: t.program(t.Client), WithProgram: t.Front != ""}
}

func buildWebCommand(t *tool) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "build-web --out DIR",
		Short: "Compile the browser client, for a server that has no Go",
		Long: "Compile the browser client into DIR, for serve --web DIR. Without that, play and serve\n" +
			"compile it when it is first asked for, which needs Go and the game's source.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return errors.New("--out is required: the folder to write")
			}
			for _, pkg := range []string{t.Client, t.Viewer} {
				if pkg == "" {
					continue
				}
				program, err := t.build(cmd.Context(), pkg)
				if err != nil {
					return fmt.Errorf("build %s: %w", pkg, err)
				}
				if err := program.Write(out, pkg); err != nil {
					return fmt.Errorf("--out: %w", err)
				}
				cmd.PrintErrf("%s is %.2f MB to download\n", pkg, float64(len(program.Gzip))/1e6)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to write")
	return cmd
}

// useBuilt has the tool serve what build-web wrote to a folder.
func (t *tool) useBuilt(folder string) error {
	if t.Client == "" {
		return errors.New("this game has no browser client")
	}
	t.Built = os.DirFS(folder)
	_, err := t.readBuilt(t.Client)
	return err
}

func openPage(cmd *cobra.Command, url string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if err := browser.OpenURL(url); err != nil {
		cmd.PrintErrln("No browser could be opened, so open the URL above yourself.")
	}
}
