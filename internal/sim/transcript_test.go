package sim

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

var rewrite = flag.Bool("rewrite", false, "write what happens into the transcripts in testdata")

// The columns of every kind.
const (
	x = iota
	yaw
	pitch
	teleports
)

// The steps of the game, in order.
const (
	shipStep = iota
	serverStep
	shotStep
	worldStep
)

func newKind(index int, name string, options schema.KindOptions) *schema.Kind {
	l := &schema.Layout{Name: name, Columns: make([]schema.Column, 4), Dims: 1, Aim: yaw, Teleport: teleports}
	return &schema.Kind{Index: index, Layout: l, KindOptions: options}
}

var (
	ship = newKind(0, "ship", schema.KindOptions{Rewound: true})
	shot = newKind(1, "shot", schema.KindOptions{Projectile: true})
	ball = newKind(2, "ball", schema.KindOptions{Shared: true})
	mine = newKind(3, "mine", schema.KindOptions{})
	game = &schema.Game{
		Input:   &schema.Layout{},
		Kinds:   []*schema.Kind{ship, shot, ball, mine},
		Steps:   []schema.Step{shipStep: {Kind: ship}, serverStep: {Server: true}, shotStep: {Kind: shot}, worldStep: {}},
		Events:  []schema.EventType{{}},
		Effects: []schema.EffectType{{Kind: ship}},
	}
)

// A duo is a server and player 1's client with no network between them. Both start after tick 10,
// with that player's ship. A test sets the rules, and each side writes what it does in the transcript.
type duo struct {
	server *Authority
	client *Prediction
	ship   state.ID
	steps  [4]func(s *player, e *state.Entity)
	// press is run by the ship's step, for each press that counts.
	press      func(s *player)
	transcript strings.Builder
}

// A player plays the duo's rules on one side.
type player struct {
	*Sim
	duo  *duo
	name string
}

func (p *player) say(format string, args ...any) {
	p.duo.note("\t%s %d: %s", p.name, p.World.Now, fmt.Sprintf(format, args...))
}

func (p *player) Step(step int, e *state.Entity) {
	if rule := p.duo.steps[step]; rule != nil {
		rule(p, e)
	}
	if step == shipStep {
		p.runPresses(p.World.Seat(e.Owner))
	}
	if e != nil {
		p.Stepped(e)
	}
}

func (p *player) runPresses(seat *state.Seat) {
	for i := range seat.Intent.Presses {
		if press := &seat.Intent.Presses[i]; p.Scope.Runs(press) {
			outer := p.Scope.EnterPress(seat, press)
			p.duo.press(p)
			p.Scope.Leave(outer)
		}
	}
}

func (p *player) Apply(_ int, e *state.Entity, value []int64) {
	e.Row[x] += value[0]
	p.Edited(e)
	p.say("the ship, at yaw %d, is pushed by %d", e.Row[yaw], value[0])
}

func (p *player) Happen(h *Happening, _ *state.Seat) {
	if h.What == Joined {
		p.duo.ship = p.spawn(ship, 0, Spawn{Owner: h.Who, Owned: true})
	} else {
		p.say("something happens, with the ship at yaw %d", p.World.Get(p.duo.ship).Row[yaw])
	}
}

func (*player) Start()                                          {}
func (*player) Visible(*state.Entity, *state.Seat) bool         { return true }
func (*player) Distance(*schema.Kind, []int64, []int64) float64 { return 0 }

func (p *player) spawn(k *schema.Kind, at int64, options Spawn) state.ID {
	return p.Spawn(k, []int64{at, 0, 0, 0}, options)
}

// serversPast stands in for a client's samples, with the server's history and no snapshots.
type serversPast struct{ view.Past }

func (serversPast) Newest(*schema.Kind, func(*view.Arrival, []int64)) {}

func newDuo() *duo {
	d := new(duo)
	config := func(name string) Config {
		bind := func(s *Sim) Rules { return &player{s, d, name} }
		return Config{Game: game, Settings: state.Settings{Rate: 10, Seed: 1, MaxRewind: 5}, Bind: bind}
	}
	d.server = NewAuthority(config("server"), nil)
	d.server.Start(&Outside{})
	d.server.Run(&Outside{Happenings: []Happening{{What: Joined, Who: 1}}})
	d.serve(9)
	d.client = NewPrediction(config("client"), Start{Player: 1, Tick: 10}, serversPast{view.NewRewinder(d.server.Sim.World, nil)})
	d.correct(0)
	return d
}

// correct puts the client's ship at a place, as a snapshot would.
func (d *duo) correct(at int64) {
	d.client.Install(&view.Arrival{ID: d.ship, Kind: ship, Owner: 1, Start: 1}, []int64{at, 0, 0, 0})
}

// pressed is press 1, made in tick 11 with a tick on screen.
func pressed(render int64) input.Press {
	return input.Press{Number: 1, Tick: 11, ViewTime: input.ViewTime{Render: clock.At(render), Newest: render}}
}

func intent(presses []input.Press) input.Intent {
	return input.Intent{Command: &input.Command{}, Presses: presses, Lead: 2}
}

// serve and predict run ticks on one side, with the presses in the first.
func (d *duo) serve(ticks int, presses ...input.Press) {
	for range ticks {
		d.server.Run(&Outside{Intents: []input.Intent{intent(presses)}})
		presses = nil
	}
}

func (d *duo) predict(ticks int, presses ...input.Press) {
	for range ticks {
		d.client.Run(intent(presses), false)
		presses = nil
	}
}

func (d *duo) flyTo(tick int64) { d.client.Fly(func(*Flight) int64 { return tick }) }

func (d *duo) note(format string, args ...any) { fmt.Fprintf(&d.transcript, format+"\n", args...) }

// list writes down a side's entities. It leaves out their ids, which the rules cannot rely on.
func (d *duo) list(s *Sim) {
	p := s.rules.(*player)
	for _, k := range game.Kinds {
		for _, e := range s.World.Of(k) {
			p.say("has a %s at %d, born at %d", k.Layout.Name, e.Row[x], e.Born)
		}
	}
}

// compare holds the transcript to the file that is named for the test.
func (d *duo) compare(t *testing.T) {
	t.Helper()
	path, got := "testdata/"+strings.TrimPrefix(t.Name(), "Test")+".txt", d.transcript.String()
	if *rewrite {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s (error: %v) now reads as follows; -rewrite accepts that\n%s", path, err, got)
	}
}

func (serversPast) Has(state.ID) bool            { return false }
func (serversPast) KindOf(state.ID) *schema.Kind { return nil }
