package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/testkit/promise"
)

func TestFlagsAndKeysAreKept(t *testing.T) {
	var lines []string
	for _, command := range rootCommand().Commands() {
		lines = append(lines, command.Name())
		command.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, strings.TrimSuffix(command.Name()+" --"+f.Name+" "+f.Value.Type()+" -"+f.Shorthand, " -"))
		})
	}
	for name, report := range map[string]any{"lab": trial.Report{}, "bots": trial.LiveReport{}, "sweep": []sweepRow{}, "replay": replayReport{}} {
		lines = append(lines, promise.JSONKeys(name+" --json: ", reflect.TypeOf(report))...)
	}
	promise.Keep(t, "../../api/cli.txt", lines)
}
