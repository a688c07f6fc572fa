package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A table prints as Markdown, padded so that it reads well in a terminal too.
type table struct{ rows [][]string }

func newTable(header ...string) *table { return &table{[][]string{header}} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var out strings.Builder
	for n, row := range t.rows {
		for i, cell := range row {
			fmt.Fprintf(&out, "| %-*s ", widths[i], cell)
		}
		out.WriteString("|\n")
		if n == 0 {
			for _, width := range widths {
				out.WriteString("|" + strings.Repeat("-", width+2))
			}
			out.WriteString("|\n")
		}
	}
	return out.String()
}

func fixed(v float64, places int) string { return strconv.FormatFloat(v, 'f', places, 64) }

func pair(a, b float64, places int) string { return fixed(a, places) + " / " + fixed(b, places) }

// machine describes the hardware, and how busy it is.
func machine() string {
	model, load := "", ""
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has these two
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		model = string(m[1]) + ", "
	}
	if average, _ := os.ReadFile("/proc/loadavg"); len(average) > 0 {
		load = ", load average " + strings.Fields(string(average))[0] + " at the start"
	}
	return fmt.Sprintf("Hardware: %s%d cores, %s/%s, %s%s.", model, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), load)
}

// publish replaces a part's table and plot in the docs under root.
func publish(root, name string, s section) error {
	path := filepath.Join(root, "docs", "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	begin, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks the lines %s and %s", path, strings.TrimSpace(begin), end)
	}
	if s.chart != nil {
		if err := os.WriteFile(filepath.Join(root, "docs", "images", "perf-"+name+".svg"), []byte(s.chart.SVG()), 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(path, []byte(before+begin+s.text+end+after), 0o644)
}
