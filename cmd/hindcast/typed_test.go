package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestASettingThatOnlyLooksRightIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"# é\nbots =\u00a02":       "line 2: U+00A0",
		"drain = “30s”":            "line 1: U+201C",
		"max–players = 3":          "line 1: U+2013",
		"# caf\xe9":                "UTF-8",
		`save = "C:\temp\new.hcs"`: "single quotes",
	} {
		if _, err := runTool("serve", "--check", "--config", configFile(t, text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
