package main

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/internal/arena/trial"
	reports "github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/internal/tools/inspect"
)

var update = flag.Bool("update", false, "rewrite api/cli.txt")

// Scripts depend on the flags and the JSON keys, so a change to them should show in a diff.
func TestFlagsAndKeysAreAsListed(t *testing.T) {
	const golden = "../../api/cli.txt"
	lines := flagsAndKeys()
	if *update {
		if err := os.WriteFile(golden, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(lines, line) {
			t.Errorf("gone: %s", line)
		}
	}
	for _, line := range lines {
		if !slices.Contains(listed, line) {
			t.Errorf("new: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if that is meant, run this test with -update")
	}
}

func flagsAndKeys() (lines []string) {
	for _, command := range rootCommand().Commands() {
		lines = append(lines, command.Name())
		command.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, strings.TrimSuffix(command.Name()+" --"+f.Name+" "+f.Value.Type()+" -"+f.Shorthand, " -"))
		})
	}
	for name, report := range map[string][]any{"lab": {trial.Report{}, reports.Audit{}, reports.AuditDetail{}}, "bots": {trial.LiveReport{}, reports.Attendance{}, reports.Paths{}, reports.Resumed{}},
		"sweep": {reports.Sweep{}, []reports.RewindRow{}}, "replay": {reports.Replay{}}, "inspect": {inspect.Summary{}}} {
		for _, part := range report {
			lines = append(lines, jsonKeys(name+" --json: ", reflect.TypeOf(part))...)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// jsonKeys returns a line for each key that encoding/json writes for a type, with the sort of its value.
func jsonKeys(path string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonKeys(path, t.Elem())
	case reflect.Slice, reflect.Array:
		return jsonKeys(path+"[]", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch {
			case key == "" && field.Anonymous:
				lines = append(lines, jsonKeys(path, field.Type)...)
			case key == "" && field.IsExported():
				lines = append(lines, jsonKeys(path+"."+field.Name, field.Type)...)
			case key != "" && key != "-":
				lines = append(lines, jsonKeys(path+"."+key, field.Type)...)
			}
		}
		return lines
	}
	return []string{path + " " + strings.TrimRight(strings.TrimPrefix(t.Kind().String(), "u"), "123468")}
}
