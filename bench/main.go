// Command bench runs the benchmarks and prints their tables, as Markdown.
//
//	go run ./bench -tracks FILE [-parts codec,scale,workers,live,versus] [-quick] [-write]
//
// docs/performance.md gives the method, and -write replaces its tables and plots.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/tool"

	"github.com/hindcast/hindcast/internal/tools/chart"
)

const runLimit = 40 * time.Minute

// A suite is one run of the benchmarks.
type suite struct {
	tracks    string
	quick     bool
	root, bin string // the module's folder, and one for the programs
}

// A section is one part's results.
type section struct {
	text  string
	chart *chart.Chart
}

var parts = map[string]func(*suite, context.Context) (section, error){
	"codec": (*suite).codec, "scale": (*suite).scale, "workers": (*suite).workers, "live": (*suite).live, "versus": (*suite).versus,
}

const allParts = "codec,scale,workers,live,versus"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var s suite
	flag.StringVar(&s.tracks, "tracks", "", "recorded movement, as a CSV `file` of tick,id,x,y,z,yaw,pitch")
	flag.BoolVar(&s.quick, "quick", false, "measure only briefly, to see that everything runs")
	list := flag.String("parts", allParts, "the parts to run")
	write := flag.Bool("write", false, "replace those parts' tables and plots in docs/performance.md")
	if _, err := measure.Parse("go run ./bench -tracks FILE [flags]", 0); err != nil {
		return err
	}
	names := strings.Split(*list, ",")
	for _, name := range names {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q; want some of %s", name, allParts)
		}
	}
	if slices.Contains(names, "codec") && s.tracks == "" {
		return errors.New("the codec part needs -tracks FILE; without a recording, give -parts scale,live")
	}

	ctx, cancel := tool.Context(runLimit)
	defer cancel()
	var err error
	s.root, err = tool.Root(ctx)
	if err != nil {
		return err
	}
	s.bin, err = os.MkdirTemp("", "hindcast-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(s.bin)
	var failures []error
	for _, name := range names {
		if err := s.part(ctx, name, *write); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

func (s *suite) part(ctx context.Context, name string, write bool) error {
	where := machine()
	result, err := parts[name](s, ctx)
	if err != nil {
		return err
	}
	result.text += "\n\n" + where + "\n"
	fmt.Printf("## %s\n\n%s\n", name, result.text)
	if !write {
		return nil
	}
	return publish(s.root, name, result)
}

// either chooses between a full run's setting and a quick one's.
func (s *suite) either(full, quick string) string {
	if s.quick {
		return quick
	}
	return full
}

func progress(what string) { fmt.Fprintln(os.Stderr, "bench:", what) }
