package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/tools/chart"
)

func init() { commands = append(commands, sweepCommand) }

// A sweepRow is hit agreement on one link: the share of seen hits that the server confirmed.
type sweepRow struct {
	RoundTripMs float64 `json:"rtt_ms"`
	LossPct     float64 `json:"loss_pct"`
	HitsSeen    int     `json:"hits_seen"`
	OnPct       float64 `json:"confirmed_pct"`
	OffPct      float64 `json:"confirmed_without_rewind_pct"`
}

type sweep []sweepRow

func sweepCommand() *cobra.Command {
	var (
		flags  labFlags
		pings  []time.Duration
		losses []float64
		svg    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Measure hit agreement over pings and losses, with rewind on and off",
		Long: "Play two lab matches for each ping and loss, one with rewind and one without, and print the share of\n" +
			"the hits that players saw which the server confirmed. It takes lab's flags; --link gives the rest of the link.",
		Example: "  hindcast sweep --duration 20s --link jitter=10ms --svg sweep.svg",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := flags.parse(cmd)
			if err != nil {
				return err
			}
			var rows sweep
			for _, loss := range losses {
				for _, ping := range pings {
					row, err := sweepLink(cmd, config, ping, loss)
					if err != nil {
						return err
					}
					rows = append(rows, row)
				}
			}
			if err := printReport(cmd, rows, asJSON); err != nil || svg == "" {
				return err
			}
			return os.WriteFile(svg, []byte(rows.chart().SVG()), 0o644)
		},
	}
	flags.define(cmd)
	const ms = time.Millisecond
	cmd.Flags().DurationSliceVar(&pings, "pings", []time.Duration{20 * ms, 50 * ms, 100 * ms, 200 * ms, 300 * ms}, "a `list` of round trips")
	cmd.Flags().Float64SliceVar(&losses, "losses", []float64{0, 20}, "a `list` of losses, in percent")
	cmd.Flags().StringVar(&svg, "svg", "", "also draw the chart to this `file`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the rows as JSON")
	return cmd
}

func sweepLink(cmd *cobra.Command, config trial.Config, ping time.Duration, lossPct float64) (sweepRow, error) {
	row := sweepRow{RoundTripMs: float64(ping) / float64(time.Millisecond), LossPct: lossPct}
	config.Lab.Link = strings.TrimPrefix(fmt.Sprintf("%s,rtt=%v,loss=%v%%", config.Lab.Link, ping, lossPct), ",")
	for _, pct := range []*float64{&row.OffPct, &row.OnPct} {
		config.Lab.Server.NoRewind = pct == &row.OffPct
		report, err := trial.Run(cmd.Context(), config)
		if err != nil {
			return row, err
		}
		row.HitsSeen = report.HitsSeen
		*pct = 100 * float64(report.HitsConfirmed) / float64(max(report.HitsSeen, 1))
	}
	cmd.PrintErrln("played", config.Lab.Link)
	return row, nil
}

// String returns a Markdown table.
func (s sweep) String() string {
	table := "| round trip | loss | hits seen | confirmed | without rewind |\n|---:|---:|---:|---:|---:|"
	for _, r := range s {
		table += fmt.Sprintf("\n| %g ms | %g%% | %d | %.1f%% | %.1f%% |", r.RoundTripMs, r.LossPct, r.HitsSeen, r.OnPct, r.OffPct)
	}
	return table
}

func (s sweep) chart() *chart.Chart {
	c := &chart.Chart{Title: "Seen hits that the server confirmed, %", XLabel: "round trip, ms"}
	for i, r := range s {
		if i == 0 || r.LossPct != s[i-1].LossPct {
			c.Series = append(c.Series, chart.Series{Name: fmt.Sprintf("rewind, %g%% loss", r.LossPct)}, chart.Series{Name: fmt.Sprintf("none, %g%% loss", r.LossPct)})
		}
		for j, pct := range [...]float64{r.OnPct, r.OffPct} {
			line := &c.Series[len(c.Series)-2+j]
			line.Points = append(line.Points, chart.Point{X: r.RoundTripMs, Y: pct})
		}
	}
	return c
}
