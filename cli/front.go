package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	_ "github.com/hindcast/hindcast/front" // which the programs built here import, so go mod tidy and go mod vendor must see it
	"github.com/hindcast/hindcast/internal/tools/bindings"
	"github.com/hindcast/hindcast/internal/tools/flat"
	"github.com/hindcast/hindcast/internal/tools/frontbuild"
	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

// writingCommand completes a command that writes into the folder of --out, and prints the paths that write returns.
func writingCommand(t *tool, cmd *cobra.Command, write func(cmd *cobra.Command, folder string) (paths []string, err error)) *cobra.Command {
	var out string
	cmd.Args = cobra.NoArgs
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to write")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if out == "" {
			return errors.New("--out is required: the folder to write")
		}
		if err := t.configure(); err != nil {
			return err
		}
		paths, err := write(cmd, out)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(paths, "\n"))
		return err
	}
	return cmd
}

func bindingsCommand(t *tool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bindings --lang ts|c|csharp --out DIR",
		Short: "Write typed bindings for a front end in TypeScript, C or C#",
		Long: "Write the game's types and calls in another language. Those for TypeScript load what build-wasm\n" +
			"writes, and the others what build-lib does. Write them again whenever a type changes.",
		Example: t.examples("bindings --lang ts --out web/src", "bindings --lang csharp --out Assets/Scripts"),
	}
	language := cmd.Flags().String("lang", "", "the `language`: ts, c or csharp")
	return writingCommand(t, cmd, func(_ *cobra.Command, folder string) (paths []string, err error) {
		if !slices.Contains(bindings.Languages, *language) {
			return nil, fmt.Errorf("--lang is %q, and must be ts, c or csharp", *language)
		}
		files, err := t.bindings(*language)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			paths = append(paths, filepath.Join(folder, f.Name))
		}
		return paths, bindings.Write(folder, files)
	})
}

func buildWasmCommand(t *tool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build-wasm --out DIR",
		Short: "Compile the client and the rules as a module for TypeScript",
		Long:  "Write hindcast.wasm, and Go's wasm_exec.js for it, which the bindings for TypeScript load.",
	}
	return writingCommand(t, cmd, func(cmd *cobra.Command, folder string) ([]string, error) {
		root, main, err := t.frontMain(cmd.Context())
		if err != nil {
			return nil, err
		}
		program, err := main.Build(cmd.Context(), root)
		if err != nil {
			return nil, err
		}
		cmd.PrintErrf("The module is %.2f MB gzipped.\n", float64(len(program.Gzip))/1e6)
		return []string{filepath.Join(folder, "hindcast.wasm"), filepath.Join(folder, "wasm_exec.js")}, program.Export(folder)
	})
}

func buildLibCommand(t *tool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build-lib --out DIR",
		Short: "Compile the client and the rules as a library for C and C#",
		Long: "Write the shared library that the bindings for C and C# call. It needs a C compiler. For another\n" +
			"system, build the tool first, and run it with GOOS, GOARCH and CC set as for cgo.",
	}
	return writingCommand(t, cmd, func(cmd *cobra.Command, folder string) ([]string, error) {
		calls, err := flat.Describe(t.Rules)
		if err != nil {
			return nil, err
		}
		root, main, err := t.frontMain(cmd.Context())
		if err != nil {
			return nil, err
		}
		path, err := frontbuild.Library(cmd.Context(), root, main, bindings.LibraryName(calls.Game), folder)
		return []string{path}, err
	})
}

func (t *tool) bindings(language string) ([]bindings.File, error) {
	calls, err := flat.Describe(t.Rules)
	if err != nil {
		return nil, err
	}
	return bindings.Generate(calls, language)
}

// frontMain returns the root of the game's module, and the main package that exports its rules.
func (t *tool) frontMain(ctx context.Context) (root string, main wasm.Main, err error) {
	root, err = wasm.RootNear(ctx, t.source)
	if err != nil || t.FrontMain != "" {
		return root, wasm.Main{Package: t.FrontMain}, err
	}
	info, _ := debug.ReadBuildInfo() // by which the root was found
	main, err = frontbuild.WriteMain(ctx, root, info.Path)
	return root, main, err
}

// buildFront builds the module and, meanwhile, the page that loads it.
func (t *tool) buildFront(ctx context.Context) (wasm.Program, error) {
	files, err := t.bindings("ts")
	if err != nil {
		return wasm.Program{}, err
	}
	root, main, err := t.frontMain(ctx)
	if err != nil {
		return wasm.Program{}, err
	}
	var program wasm.Program
	compiled := make(chan error)
	go func() {
		var err error
		program, err = main.Build(ctx, root)
		compiled <- err
	}()
	page, err := frontbuild.Page(ctx, filepath.Join(root, t.Front), files)
	err = cmp.Or(<-compiled, err)
	program.Page = page
	return program, err
}
