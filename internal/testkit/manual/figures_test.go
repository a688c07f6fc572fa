package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var number = regexp.MustCompile(`\d+(?:[.,]\d+)*`)

// Each row of the README's figures links to the section that measures it. Every number of its result must
// be there, digit for digit.
func TestTheReadmesFiguresEqualTheirSources(t *testing.T) {
	readme := parse("README.md", read(t, "README.md"))
	table, _ := readme.section("figures")
	rows := regexp.MustCompile(`(?m)^\| (.*) \| (.*) \|$`).FindAllStringSubmatch(table, -1)
	if len(rows) < 2 {
		t.Fatal("the README has no table of figures")
	}
	for _, row := range rows[1:] {
		what, result := row[1], row[2]
		target := link.FindStringSubmatch(what)
		if target == nil {
			t.Errorf("%q names no source", what)
			continue
		}
		source, err := follow(t, readme, target[1])
		if err != nil {
			t.Fatal(err)
		}
		measured := number.FindAllString(strings.ReplaceAll(source, ",", ""), -1)
		for _, figure := range number.FindAllString(strings.ReplaceAll(result, ",", ""), -1) {
			if !slices.Contains(measured, figure) {
				t.Errorf("the README says %q, and %s has no %s", result, target[1], figure)
			}
		}
	}
}
