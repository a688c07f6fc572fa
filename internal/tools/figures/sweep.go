package figures

import (
	"encoding/json"
	"fmt"

	"github.com/hindcast/hindcast/internal/tools/chart"
)

// A SweepRow is hit agreement on one link: the share of seen hits that the server confirmed.
type SweepRow struct {
	RoundTripMs float64 `json:"rtt_ms"`
	LossPct     float64 `json:"loss_pct"`
	HitsSeen    int     `json:"hits_seen"`
	OnPct       float64 `json:"confirmed_pct"`
	OffPct      float64 `json:"confirmed_without_rewind_pct"`
}

// A Sweep has a row for each link.
type Sweep []SweepRow

// String returns a Markdown table.
func (s Sweep) String() string { return s.table("hits seen", "confirmed") }

func (s Sweep) table(counted, share string) string {
	table := fmt.Sprintf("| round trip | loss | %s | %s | without rewind |\n|---:|---:|---:|---:|---:|", counted, share)
	for _, r := range s {
		table += fmt.Sprintf("\n| %g ms | %g%% | %d | %.1f%% | %.1f%% |", r.RoundTripMs, r.LossPct, r.HitsSeen, r.OnPct, r.OffPct)
	}
	return table
}

// Chart plots the rows by round trip.
func (s Sweep) Chart() *chart.Chart {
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

// A RewindRow is a SweepRow for a game that names no hits: the share of rewinds that the audit found exact.
type RewindRow struct {
	RoundTripMs float64 `json:"rtt_ms"`
	LossPct     float64 `json:"loss_pct"`
	Checked     int     `json:"rewinds_checked"`
	OnPct       float64 `json:"exact_pct"`
	OffPct      float64 `json:"exact_without_rewind_pct"`
}

// A RewindSweep is a Sweep whose rows count rewinds in place of hits.
type RewindSweep Sweep

func (s RewindSweep) String() string { return Sweep(s).table("rewinds checked", "exact") }

// Chart plots the rows by round trip.
func (s RewindSweep) Chart() *chart.Chart {
	c := Sweep(s).Chart()
	c.Title = "Rewinds that matched the player's frame, %"
	return c
}

// MarshalJSON returns a list of [RewindRow].
func (s RewindSweep) MarshalJSON() ([]byte, error) {
	rows := make([]RewindRow, len(s))
	for i, r := range s {
		rows[i] = RewindRow{r.RoundTripMs, r.LossPct, r.HitsSeen, r.OnPct, r.OffPct}
	}
	return json.Marshal(rows)
}
