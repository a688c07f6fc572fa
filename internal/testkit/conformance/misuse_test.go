package conformance

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

type mistakeList []error

func (d *duel) startNotingMistakes() *mistakeList {
	list := new(mistakeList)
	d.startWith(lab.Config{Seed: 1, Server: hindcast.ServerConfig{OnMistake: func(err error) { *list = append(*list, err) }}})
	return list
}

// take empties the list, which should have had one mistake, with these words.
func (l *mistakeList) take(t *testing.T, words string) error {
	t.Helper()
	err := errors.Join(*l...)
	if len(*l) != 1 || !strings.Contains(err.Error(), words) {
		t.Errorf("the mistakes are %v, want one with %q", *l, words)
	}
	*l = nil
	return err
}

func wantPanic(t *testing.T, words string, f func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, words) {
			t.Errorf("the panic is %s, want one with %q", got, words)
		}
	}()
	f()
}

func TestAFilterCannotWrite(t *testing.T) {
	for _, call := range []string{"Edit", "Spawn", "Each", "Remove", "Teleport", "Emit", "Message.Send", "Effect.Send", "Announce",
		"Give", "Regroup", "Kick", "Watch", "SetGroups", "Resync", "End", "Change"} {
		t.Run(call, func(t *testing.T) {
			d := newDuel(t)
			event, message := hindcast.NewEvent[Bang](d.game), hindcast.NewMessage[Bang](d.game)
			effect := hindcast.NewEffect(d.bodies, func(*hindcast.Tick, *Body, Bang) {})
			setup := hindcast.NewSetup(d.game, Bang{}, func(b Bang) int { return b.N })
			d.bodies.Filter(func(t *hindcast.Tick, to hindcast.PlayerID, id hindcast.ID, _ Body) bool {
				map[string]func(){
					"Edit":         func() { d.bodies.Edit(t, id, func(*Body) {}) },
					"Spawn":        func() { d.bodies.Spawn(t, Body{}) },
					"Each":         func() { d.bodies.Each(t, func(hindcast.ID, *Body) {}) },
					"Remove":       func() { t.Remove(id) },
					"Teleport":     func() { t.Teleport(id) },
					"Emit":         func() { event.Emit(t, Bang{}) },
					"Message.Send": func() { _ = message.Send(t, hindcast.Everyone, Bang{}) },
					"Effect.Send":  func() { effect.Send(t, id, Bang{}) },
					"Announce":     func() { effect.Announce(t, id, Bang{}) },
					"Give":         func() { t.Give(id, to) },
					"Regroup":      func() { t.Regroup(id, 1) },
					"Kick":         func() { t.Kick(to, "") },
					"Watch":        func() { t.Watch(to, id) },
					"SetGroups":    func() { t.SetGroups(to, 1) },
					"Resync":       func() { t.Resync(to) },
					"End":          func() { t.End("") },
					"Change":       func() { setup.Change(t, Bang{1}) },
				}[call]()
				return true
			})
			d.start("")
			d.arrive(lab.PlayerConfig{})
			d.arrive(lab.PlayerConfig{})
			wantPanic(t, "a Filter called "+call, func() { d.Run(second) })
		})
	}
}

func TestATickCannotBeUsedAfterItsRule(t *testing.T) {
	d := newDuel(t)
	event := hindcast.NewEvent[Bang](d.game)
	single := hindcast.NewSingleton(d.game, Bang{})
	setup := hindcast.NewSetup(d.game, Bang{}, func(b Bang) int { return b.N })
	d.start("")
	id := d.id(d.join(lab.PlayerConfig{}))
	var kept *hindcast.Tick
	var past *hindcast.View
	d.order(func(t *hindcast.Tick) { kept, past = t, t.Past(tick) })
	for name, use := range map[string]func(){
		"Now":         func() { kept.Now() },
		"Rand":        func() { kept.Rand().Uint64() },
		"Get":         func() { d.bodies.Get(kept, id) },
		"Spawn":       func() { d.bodies.Spawn(kept, Body{}) },
		"Edit":        func() { d.bodies.Edit(kept, id, func(*Body) {}) },
		"Emit":        func() { event.Emit(kept, Bang{}) },
		"an input":    func() { d.input.Of(kept) },
		"a singleton": func() { single.Get(kept) },
		"a setup":     func() { setup.Built(kept) },
		"its view":    func() { d.bodies.Len(past) },
	} {
		t.Run(name, func(t *testing.T) { wantPanic(t, "after its rule had returned", use) })
	}
}

func TestACallThatWouldWaitForItselfPanics(t *testing.T) {
	fromRules := func(call func(*hindcast.Server)) func(*duel, *lab.Player) {
		return func(d *duel, _ *lab.Player) { d.order(func(*hindcast.Tick) { call(d.Server) }) }
	}
	const server = "a Server was called from inside"
	for name, c := range map[string]struct {
		words string
		play  func(*duel, *lab.Player)
	}{
		"Kick from the rules":  {server, fromRules(func(s *hindcast.Server) { s.Kick(1, "") })},
		"Stats from the rules": {server, fromRules(func(s *hindcast.Server) { s.Stats() })},
		"Drain from the rules": {server, fromRules(func(s *hindcast.Server) { s.Drain(second) })},
		"Close from the rules": {server, fromRules(func(s *hindcast.Server) { _ = s.Close() })},
		"the lab in Inspect":   {server, func(d *duel, _ *lab.Player) { d.Server.Inspect(func(*hindcast.View) { d.Run(second) }) }},
		"the lab in the rules": {"Run was called from inside Run", func(d *duel, _ *lab.Player) { d.order(func(*hindcast.Tick) { d.Run(second) }) }},
		"Report in Report":     {"from inside Input.Report", func(d *duel, p *lab.Player) { d.report(p, func(*Controls) { d.tap(p) }) }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := newDuel(t)
				d.start("")
				p := d.join(lab.PlayerConfig{FrameRate: 10})
				wantPanic(t, c.words, func() { c.play(d, p) })
			})
		})
	}
}

type Bid struct {
	Coins int     `net:"min=0,max=100"`
	Share float64 `net:"min=0,max=1"`
	Note  string  `net:"max=4"`
}

func TestAValueOutsideItsRangesIsRefused(t *testing.T) {
	d := newDuel(t)
	arrived := 0
	request := hindcast.NewRequest(d.game, func(*hindcast.Tick, hindcast.PlayerID, Bid) { arrived++ })
	message, event := hindcast.NewMessage[Bid](d.game), hindcast.NewEvent[Bid](d.game)
	mistakes := d.startNotingMistakes()
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for range message.All(v) {
			arrived++
		}
	}})
	send := func(b Bid) []error {
		errs := []error{request.Send(p.Client, b), request.Post(d.Server, b)}
		d.order(func(t *hindcast.Tick) { errs = append(errs, message.Send(t, hindcast.Everyone, b)) })
		d.Run(200 * ms)
		return errs
	}
	for _, c := range []struct {
		bid   Bid
		field string
		cause error
	}{
		{Bid{Coins: 250}, "Bid.Coins", hindcast.ErrOutOfRange},
		{Bid{Coins: -1}, "Bid.Coins", hindcast.ErrOutOfRange},
		{Bid{Share: 1.0001}, "Bid.Share", hindcast.ErrOutOfRange},
		{Bid{Share: math.NaN()}, "Bid.Share", hindcast.ErrOutOfRange},
		{Bid{Note: "hello"}, "Bid.Note", hindcast.ErrTooLong},
	} {
		d.order(func(t *hindcast.Tick) { event.Emit(t, c.bid) })
		for _, err := range append(send(c.bid), mistakes.take(t, c.field)) {
			if !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.field) {
				t.Errorf("%+v gave %v", c.bid, err)
			}
		}
	}
	equal(t, "refused values that arrived", arrived, 0)
	equal(t, "the error at the ends of the ranges", errors.Join(send(Bid{100, 1, "four"})...), nil)
	equal(t, "values that arrived", arrived, 3)
}

func TestWhatTheRulesCannotHaveIsReported(t *testing.T) {
	d := newDuel(t)
	event := hindcast.NewEvent[Bang](d.game)
	effect := hindcast.NewEffect(d.bodies, func(*hindcast.Tick, *Body, Bang) {})
	mistakes := d.startNotingMistakes()
	p := d.join(lab.PlayerConfig{})

	groups := make([]hindcast.Group, 17)
	for i := range groups {
		groups[i] = hindcast.Group(i + 1)
	}
	d.order(func(tk *hindcast.Tick) {
		tk.SetGroups(1, groups[1:]...)
		tk.SetGroups(1, groups...)
		equal(t, "the groups are as they were", tk.InGroup(1, 17) && !tk.InGroup(1, 1), true)
	})
	_ = mistakes.take(t, "at most 16 groups")

	d.order(func(tk *hindcast.Tick) {
		tk.Give(d.id(p), 9)
		equal(t, "the owner", d.bodies.Owner(tk, d.id(p)), 1)
	})
	_ = mistakes.take(t, "not in the match")

	for words, flood := range map[string]func(*hindcast.Tick) bool{
		"Emit emitted nothing":  func(t *hindcast.Tick) bool { return event.EmitTo(t, hindcast.Only(9), Bang{}) != 0 },
		"an effect was dropped": func(t *hindcast.Tick) bool { return effect.Announce(t, d.id(p), Bang{}) != 0 },
	} {
		d.order(func(t *hindcast.Tick) {
			for n := 0; n < 1<<20 && flood(t); {
				n++
			}
		})
		equal(t, "an overload", errors.Is(mistakes.take(t, words), hindcast.ErrOverload), true)
	}
	d.Run(second)
	equal(t, "the player's state", p.Client.State(), hindcast.StatePlaying)

	d.order(func(t *hindcast.Tick) { t.Kick(1, strings.Repeat("why ", 1000)) })
	_ = mistakes.take(t, "the reason given to Kick is too long")
}

func TestAMistakePanicsInTheLabAndIsLoggedOnceByAServer(t *testing.T) {
	d := newDuel(t)
	d.start("")
	wantPanic(t, "Give was refused", func() { d.order(func(t *hindcast.Tick) { t.Give(1, 9) }) })

	h := newHotel(t)
	h.game.ServerStep(func(t *hindcast.Tick) { t.Give(1, 9) })
	h.open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
	h.playing(h.enter("a"), h.enter("b"))
	equal(t, "lines", strings.Count(h.logs.String(), "Give was refused"), 1)
}
