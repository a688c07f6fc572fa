package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/tools/chart"
	"github.com/hindcast/hindcast/internal/tools/closeup"
	"github.com/hindcast/hindcast/lab"
)

//go:embed page.html
var pageText string

const (
	// mostLines is how many kinds, or fields, one plot shows.
	mostLines = 6
	// mostRows is how many fields a table of advice has.
	mostRows = 8
)

// Results are what a finished match is written up from.
type Results struct {
	// Command is the command line that plays it again, and Summary what that prints.
	Command, Summary string
	Report           lab.Report
	Audit            lab.Audit
}

// A page is what the template shows.
type page struct {
	Results
	Game      string
	Faults    []faultGroup
	Notes     []string
	Costliest []cost
	Corrected []correction
	Figures   []figure
	Fields    []cost
}

// A faultGroup is the findings of one fault.
type faultGroup struct {
	Fault    lab.Fault
	Findings []lab.Finding
}

type figure struct {
	SVG            template.HTML
	Title, Caption string
}

// A cost is one kind's, or one field's, bytes a second to each client.
type cost struct {
	Name, Advice       string
	PerSecond, Percent float64
}

type correction struct {
	lab.Corrected
	Advice string
}

// Write writes the page.
func (w *Watcher) Write(out io.Writer, r Results) error {
	t, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	p := page{Results: r, Game: w.game.Name, Notes: notes(r), Figures: w.figures(private.Of(r.Audit)), Fields: w.costs(fieldName)}
	for _, f := range r.Audit.Findings {
		if len(p.Faults) == 0 || p.Faults[len(p.Faults)-1].Fault != f.Fault {
			p.Faults = append(p.Faults, faultGroup{Fault: f.Fault})
		}
		group := &p.Faults[len(p.Faults)-1]
		group.Findings = append(group.Findings, f)
	}
	for _, c := range p.Fields[:min(len(p.Fields), mostRows)] {
		c.Advice = costAdvice(w.game, c.Name)
		p.Costliest = append(p.Costliest, c)
	}
	for _, c := range r.Audit.Corrected[:min(len(r.Audit.Corrected), mostRows)] {
		p.Corrected = append(p.Corrected, correction{c, correctionAdvice(c, r.Audit.Findings)})
	}
	return t.Execute(out, p)
}

func fieldName(f hindcast.FieldBytes) string { return f.Kind + "." + f.Field }

func (w *Watcher) figures(closeUp closeup.CloseUp) []figure {
	kinds := w.costliest(func(f hindcast.FieldBytes) string { return f.Kind })
	kinds = append(kinds, w.rate("all else", func(r *reading) float64 {
		return float64(r.sent)/float64(len(r.clients)) - r.bytes(func(hindcast.FieldBytes) bool { return true })
	}))
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	figures := []figure{
		draw("Round trip, ms", "As the clients measure it, and averaged over them.", false,
			w.mean("round trip", func(s hindcast.Stats) float64 { return ms(s.RoundTrip) }),
			w.mean("jitter", func(s hindcast.Stats) float64 { return ms(s.Jitter) })),
		draw("Margins, ms", "How early commands reach the server, and how long snapshots wait to be drawn. Both grow with jitter and loss.", false,
			w.mean("command margin", func(s hindcast.Stats) float64 { return ms(s.CommandMargin) }),
			w.mean("interpolation delay", func(s hindcast.Stats) float64 { return ms(s.Delay) })),
		draw("Bytes a second to each client, by kind", "All else is headers, encryption, ids, events and code books.", false, kinds...),
		draw("Bytes a second to each client, by field", "The costliest fields. The list below has them all.", false, w.costliest(fieldName)...),
		draw("For each client, a second", "A correction is a snapshot that differs from the prediction. "+
			"A starved frame had no newer sample to move toward, or lacked a change that had waited over 100 ms.", false,
			w.rate("corrections", func(r *reading) float64 {
				return r.mean(func(s hindcast.Stats) float64 { return float64(s.Corrections) })
			}),
			w.rate("starved frames", func(r *reading) float64 {
				return r.mean(func(s hindcast.Stats) float64 { return float64(s.StarvedFrames) })
			})),
	}
	if len(closeUp.Frames) == 0 {
		return figures
	}
	return append(figures, draw("The first player's "+closeUp.Field, fmt.Sprintf("Around their largest correction short of a teleport, "+
		"which was %.3f. The client runs ahead of the server, and draws a little behind its prediction.", closeUp.Size), true, positions(closeUp)...))
}

func draw(title, caption string, loose bool, lines ...chart.Series) figure {
	c := chart.Chart{Title: title, XLabel: "seconds", Series: lines, Loose: loose}
	return figure{template.HTML(c.SVG()), title, caption} // SVG escapes its words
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
			i = len(costs)
			costs = append(costs, cost{Name: name(f)})
		}
		costs[i].PerSecond += f.Bytes / float64(len(last.clients)) / last.seconds
		costs[i].Percent += 100 * f.Bytes / float64(last.sent)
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

func positions(c closeup.CloseUp) []chart.Series {
	lines := []chart.Series{{Name: "server"}, {Name: "predicted"}, {Name: "drawn"}}
	for _, f := range c.Frames {
		for i, x := range [...]float64{f.Server, f.Predicted, f.Drawn} {
			lines[i].Points = append(lines[i].Points, chart.Point{X: f.Seconds, Y: x})
		}
	}
	return lines
}
