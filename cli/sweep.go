package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/tools/chart"
	"github.com/hindcast/hindcast/internal/tools/figures"
)

type plotted interface {
	fmt.Stringer
	Chart() *chart.Chart
}

func (t *tool) countsHits() bool { return t.Meter != nil || t.Hits.verdicts != nil }

func sweepCommand(t *tool) *cobra.Command {
	var (
		flags  = labFlags{tool: t}
		pings  []time.Duration
		losses []float64
		svg    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Measure hit agreement over pings and losses, with rewind on and off",
		Long: "Play two lab matches for each ping and loss, one with rewind and one without, and print the share of\n" +
			"the hits that players saw which the server confirmed, or if the game names no hits, of the rewinds\n" +
			"that were exact. It takes lab's flags; --link gives the rest of the link.",
		Example: t.examples("sweep --duration 20s --link jitter=10ms --svg sweep.svg"),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.parse(cmd); err != nil {
				return err
			}
			if err := checkFolder(svg); svg != "" && err != nil {
				return fmt.Errorf("--svg: %w", err)
			}
			rows, err := flags.sweep(cmd, pings, losses)
			if err != nil {
				return err
			}
			var result plotted = rows
			if !t.countsHits() {
				result = figures.RewindSweep(rows)
			}
			if err := printReport(cmd, result, asJSON); err != nil || svg == "" {
				return err
			}
			return os.WriteFile(svg, []byte(result.Chart().SVG()), 0o644)
		},
	}
	flags.define(cmd)
	const ms = time.Millisecond
	cmd.Flags().DurationSliceVar(&pings, "pings", []time.Duration{20 * ms, 50 * ms, 100 * ms, 200 * ms, 300 * ms}, "a `list` of round trips")
	cmd.Flags().Float64SliceVar(&losses, "losses", []float64{0, 20}, "a `list` of losses, in percent")
	list := cmd.Flags().Lookup("losses")
	list.Value, list.DefValue = percentages{list.Value}, "[0,20]"
	cmd.Flags().StringVar(&svg, "svg", "", "also draw the chart to this `file`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the rows as JSON")
	return cmd
}

// percentages is a list of numbers, each of which may have the percent sign that a link's loss needs.
type percentages struct{ pflag.Value }

func (p percentages) Set(list string) error {
	if p.Value.Set(strings.TrimSuffix(strings.ReplaceAll(list, "%,", ","), "%")) != nil {
		return errors.New("want percentages with commas between them, such as 0,2.5,20")
	}
	return nil
}

// sweepLinks checks the lists, and returns a row to fill for each pair.
func sweepLinks(base string, pings []time.Duration, losses []float64) (rows figures.Sweep, links []string, err error) {
	if _, err := netsim.Parse(base); err != nil {
		return nil, nil, err
	}
	for _, loss := range losses {
		for _, ping := range pings {
			if err := cmp.Or(within("one of --losses", loss, 0, 100), within("one of --pings", ping, 0, netsim.MaxDelay)); err != nil {
				return nil, nil, err
			}
			rows = append(rows, figures.SweepRow{RoundTripMs: float64(ping) / float64(time.Millisecond), LossPct: loss})
			links = append(links, strings.TrimPrefix(fmt.Sprintf("%s,rtt=%v,loss=%v%%", base, ping, loss), ","))
		}
	}
	return rows, links, nil
}

// hits plays one match, and takes the hits from its report. For a game that counts none, it takes
// the rewinds from the audit instead.
func (f *labFlags) hits(cmd *cobra.Command, rewind bool) (hits figures.Hits, err error) {
	f.config.Server.NoRewind = !rewind
	f.config.Audit = !f.countsHits()
	trial, err := f.seat()
	if err != nil {
		return hits, err
	}
	defer trial.Match.Server.Close()
	if err := f.play(cmd, trial.Match.Run); err != nil {
		return hits, err
	}
	if !f.countsHits() {
		audit := trial.Match.Audit()
		return figures.Hits{Seen: audit.RewindsChecked, Confirmed: audit.RewindsChecked - audit.RewindsInexact}, nil
	}
	text, err := json.Marshal(trial.Finish())
	if err != nil {
		return hits, err
	}
	err = json.Unmarshal(text, &hits)
	return hits, err
}

func (f *labFlags) sweep(cmd *cobra.Command, pings []time.Duration, losses []float64) (figures.Sweep, error) {
	rows, links, err := sweepLinks(f.config.Link, pings, losses)
	if err != nil {
		return nil, err
	}
	for i, link := range links {
		f.config.Link = link
		without, err := f.hits(cmd, false)
		if err != nil {
			return nil, err
		}
		with, err := f.hits(cmd, true)
		if err != nil {
			return nil, err
		}
		rows[i].HitsSeen = with.Seen
		rows[i].OnPct = with.Percent()
		rows[i].OffPct = without.Percent()
		cmd.PrintErrln("played", link)
	}
	return rows, nil
}
