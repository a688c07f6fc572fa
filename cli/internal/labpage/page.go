package labpage

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/chart"
)

//go:embed page.html
var pageText string

// mostLines is how many kinds, or fields, one plot shows.
const mostLines = 6

type figure struct {
	SVG     template.HTML
	Caption string
}

// A cost is one kind's, or one field's, bytes a second to each client.
type cost struct {
	Name      string
	PerSecond float64
}

// Write writes the page for a finished match, which was run with the given command line.
func (w *Watcher) Write(out io.Writer, command string, report fmt.Stringer) error {
	page, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	field := func(f hindcast.FieldBytes) string { return f.Kind + "." + f.Field }
	kinds := w.costliest(func(f hindcast.FieldBytes) string { return f.Kind })
	kinds = append(kinds, w.rate("all else", func(r *reading) float64 {
		return float64(r.sent)/float64(len(r.clients)) - r.bytes(func(hindcast.FieldBytes) bool { return true })
	}))
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	return page.Execute(out, struct {
		Command, Summary string
		Figures          []figure
		Fields           []cost
	}{command, report.String(), []figure{
		draw("Round trip, ms", "As the clients measure it, and averaged over them.", false,
			w.mean("round trip", func(s hindcast.Stats) float64 { return ms(s.RoundTrip) }),
			w.mean("jitter", func(s hindcast.Stats) float64 { return ms(s.Jitter) })),
		draw("Margins, ms", "How early commands reach the server, and how long snapshots wait to be drawn. Both grow with jitter and loss.", false,
			w.mean("command margin", func(s hindcast.Stats) float64 { return ms(s.CommandMargin) }),
			w.mean("interpolation delay", func(s hindcast.Stats) float64 { return ms(s.Delay) })),
		draw("Bytes a second to each client, by kind", "All else is headers, encryption, ids, events and code books.", false, kinds...),
		draw("Bytes a second to each client, by field", "The costliest fields. The table below has them all.", false, w.costliest(field)...),
		draw("The first player's position along X, m", fmt.Sprintf("Around their largest correction short of a respawn, which was %.3f m. "+
			"The server's is the newest snapshot's, so it trails by a round trip.", max(w.largest, 0)), true, w.positions()...),
		draw("For each client, a second", "A correction is a snapshot that differs from the prediction. A starved frame had no newer sample to move toward, or lacked a change that had waited over 100 ms.", false,
			w.rate("corrections", func(r *reading) float64 {
				return r.mean(func(s hindcast.Stats) float64 { return float64(s.Corrections) })
			}),
			w.rate("starved frames", func(r *reading) float64 {
				return r.mean(func(s hindcast.Stats) float64 { return float64(s.StarvedFrames) })
			})),
	}, w.costs(field)})
}

func draw(title, caption string, loose bool, lines ...chart.Series) figure {
	c := chart.Chart{Title: title, XLabel: "seconds", Series: lines, Loose: loose}
	return figure{template.HTML(c.SVG()), caption} // SVG escapes its words
}

// costs sums the whole match's bytes by name, greatest first.
func (w *Watcher) costs(name func(hindcast.FieldBytes) string) (costs []cost) {
	last := &w.readings[len(w.readings)-1]
	for _, f := range last.fields {
		if f.Bytes == 0 {
			continue
		}
		i := slices.IndexFunc(costs, func(c cost) bool { return c.Name == name(f) })
		if i < 0 {
			i, costs = len(costs), append(costs, cost{Name: name(f)})
		}
		costs[i].PerSecond += f.Bytes / float64(len(last.clients)) / last.seconds
	}
	slices.SortStableFunc(costs, func(a, b cost) int { return cmp.Compare(b.PerSecond, a.PerSecond) })
	return costs
}

func (w *Watcher) costliest(name func(hindcast.FieldBytes) string) (lines []chart.Series) {
	costs := w.costs(name)
	for _, c := range costs[:min(len(costs), mostLines)] {
		lines = append(lines, w.rate(c.Name, func(r *reading) float64 {
			return r.bytes(func(f hindcast.FieldBytes) bool { return name(f) == c.Name })
		}))
	}
	return lines
}

func (w *Watcher) positions() []chart.Series {
	lines := []chart.Series{{Name: "server"}, {Name: "predicted"}, {Name: "drawn"}}
	for _, f := range w.shown {
		for i, x := range [...]float64{f.server, f.predicted, f.drawn} {
			lines[i].Points = append(lines[i].Points, chart.Point{X: f.seconds, Y: x})
		}
	}
	return lines
}
