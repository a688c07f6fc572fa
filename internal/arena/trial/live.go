package trial

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

// LiveReport is what clients can measure without the server.
type LiveReport struct {
	lab.Report
	// ServerOnly hides the one figure of a lab.Report that clients do not know.
	ServerOnly *struct{} `json:"late_commands_pct,omitempty"`
	Screens
	ShotsFired int `json:"shots_fired"`
	// HitsDealt counts the wounds that the server said the bots gave to others.
	HitsDealt int `json:"hits_dealt"`
}

// String sums the report up for a person.
func (r LiveReport) String() string {
	return summary(r.Report, r.Screens) + fmt.Sprintf("\nshots       %d fired, %d hits dealt", r.ShotsFired, r.HitsDealt)
}

// A Guest is one bot on a real server, and what is measured of it.
type Guest struct {
	client *hindcast.Client
	bot    *bot.Bot
	screen screen

	counted     bool
	fired       recent[uint64, struct{}]
	shots, hits int
}

// NewGuest makes a bot, whose client comes from connect.
func NewGuest(style bot.Style, seed uint64, connect func(*hindcast.Game) (*hindcast.Client, error)) (g *Guest, err error) {
	g = new(Guest)
	g.fired.age()
	// Each bot has its own game definition, so that its Observe hook sees only that bot's shots.
	g.screen.arena = rules.New(rules.Options{Observe: g.observe})
	g.client, err = connect(g.screen.arena.Game)
	if err != nil {
		return nil, err
	}
	g.bot = bot.New(g.screen.arena, g.client, style, seed)
	return g, nil
}

func (g *Guest) observe(_ *hindcast.Tick, j rules.Judgement) {
	if !j.Refused {
		_, known := g.fired.swap(j.Cause, struct{}{})
		count(&g.shots, !known && g.counted)
	}
}

// Mouse moves the bot's mouse.
func (g *Guest) Mouse(now time.Time) { g.screen.look.report(g.bot.Mouse(now).Yaw) }

// Frame has the bot play a frame, and measures it.
func (g *Guest) Frame(v *hindcast.View, now time.Time, counted bool) {
	g.counted = counted
	g.bot.Frame(now, v)
	if now.After(g.screen.forgetAt) {
		g.fired.age()
	}
	g.screen.watch(now, v, g.client.Stats(), counted)
	for e := range g.screen.arena.Hits.All(v) {
		count(&g.hits, e.Value.By == v.Me() && e.Value.Victim != v.Me() && counted)
	}
}

// SumUp adds the guests' figures to those that the library measured of them.
func SumUp(report lab.Report, guests []*Guest) LiveReport {
	r := LiveReport{Report: report}
	for _, g := range guests {
		if g.counted {
			r.add(g.screen.Screens)
			r.ShotsFired += g.shots
			r.HitsDealt += g.hits
		}
	}
	return r
}
