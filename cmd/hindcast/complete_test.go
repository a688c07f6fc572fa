package main

import (
	"io"
	"strings"
	"testing"
)

func TestWhatTheShellOffersIsAccepted(t *testing.T) {
	run := func(args ...string) (string, error) {
		var out strings.Builder
		cmd := rootCommand()
		cmd.SetArgs(args)
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}
	for flag, command := range map[string]string{"--link": "lab", "--scenario": "lab", "--off": "lab", "--log-format": "serve", "--log-level": "serve"} {
		offered, _ := run("__complete", command, flag, "")
		values, _, _ := strings.Cut(offered, ":")
		if len(strings.Fields(values)) < 2 {
			t.Errorf("%s offers %q", flag, offered)
		}
		brief := map[string][]string{"lab": {"--players=2", "--duration=3s", "--frame-rate=30"}, "serve": {"--check"}}[command]
		for value := range strings.FieldsSeq(values) {
			if _, err := run(append([]string{command, flag, value}, brief...)...); err != nil {
				t.Errorf("%s %s: %v", flag, value, err)
			}
		}
	}
}
