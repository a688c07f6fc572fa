package chart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

type picture struct {
	Words []string `xml:"text"`
	Lines []struct {
		Points string `xml:"points,attr"`
	} `xml:"polyline"`
}

func draw(t *testing.T, c Chart) (p picture) {
	t.Helper()
	if err := xml.Unmarshal([]byte(c.SVG()), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAxesAreToScaleWithRoundTicks(t *testing.T) {
	for _, c := range []struct {
		points      []Point
		loose       bool
		ticks, line string
	}{
		{[]Point{{1000, 1}, {2000, 2}, {10000, 10}}, false, "0 2 4 6 8 10 0 2000 4000 6000 8000 10000", "100.4,283.4 144.8,256.8 500.0,44.0"},
		{[]Point{{7, -30}, {7.5, 20}}, true, "-30 -20 -10 0 10 20 7 7.1 7.2 7.3 7.4 7.5", "56.0,310.0 500.0,44.0"},
		{[]Point{{30, 0}}, false, "0 0.2 0.4 0.6 0.8 1 0 5 10 15 20 25 30", "500.0,310.0"},
		{nil, true, "0 0.2 0.4 0.6 0.8 1 0 0.2 0.4 0.6 0.8 1", ""},
	} {
		p := draw(t, Chart{Series: []Series{{Points: c.points}}, Loose: c.loose})
		ticks := strings.TrimSpace(strings.Join(p.Words, " "))
		if ticks != c.ticks || p.Lines[0].Points != c.line {
			t.Errorf("%v has the ticks %q and the line %q", c.points, ticks, p.Lines[0].Points)
		}
	}
}

func TestWordsStayText(t *testing.T) {
	const title, label, name = "</text><script>", "a & b", `"<img src=x>`
	p := draw(t, Chart{Title: title, XLabel: label, Series: []Series{{Name: name}}})
	for _, words := range []string{title, label, name} {
		if !slices.Contains(p.Words, words) {
			t.Errorf("%q is not among %q", words, p.Words)
		}
	}
}
