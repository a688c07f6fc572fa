package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/bench/internal/result"

	"github.com/hindcast/hindcast/internal/tools/chart"
)

func TestPublishReplacesOnlyItsOwnPart(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, "docs"), os.DirFS("../docs")); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(root, "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	before := read("performance.md")
	for name := range parts {
		for _, text := range []string{"first run\n", "second run\n"} {
			c := &chart.Chart{Title: "a < b", Series: []chart.Series{{Name: "line", Points: []chart.Point{{X: 1, Y: 2}, {X: 3, Y: 4}}}}}
			if err := publish(root, name, section{text, c}); err != nil {
				t.Fatal(err)
			}
		}
		var svg struct {
			Words []string `xml:"text"`
		}
		if err := xml.Unmarshal([]byte(read("images/perf-"+name+".svg")), &svg); err != nil || svg.Words[0] != "a < b" {
			t.Errorf("the plot reads as %v, %v", svg, err)
		}
	}
	after := read("performance.md")
	if strings.Contains(after, "first run") || strings.Count(after, "second run") != len(parts) ||
		strings.Count(after, "\n## ") != strings.Count(before, "\n## ") {
		t.Errorf("the page became:\n%s", after)
	}
	if publish(root, "absent", section{}) == nil || read("performance.md") != after {
		t.Error("a part with no markers was written")
	}
}

func TestQuotedSizesStandOnlyBesideTheirOwnRecording(t *testing.T) {
	runs := []result.Codec{{Age: 1, BytesPerEntity: 3, EncodeNs: 1000}}
	if text := codecSection("other.csv", runs, nil).text; strings.Contains(text, "Quake") || !strings.Contains(text, "Colyseus was not measured") {
		t.Error(text)
	}
	if text := codecSection("mix64.csv.gz", runs, &result.Codec{EncodeNs: 4000}).text; !strings.Contains(text, "Quake") || !strings.Contains(text, "0.25") {
		t.Error(text)
	}
}

func TestMissingNodeIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := new(suite).colyseus(t.Context()); err == nil || !strings.Contains(err.Error(), "node is not installed") {
		t.Errorf("got %v", err)
	}
}
