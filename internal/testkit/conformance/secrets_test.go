package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Scout struct {
	Pos    geom.Vec2
	Hidden bool
	Roll   int
	Purse  float64 `net:"owner"`
	Plan   int     `net:"group"`
	Grudge int     `net:"server"`
}

// A fog is a match that player 1 watches. Its seed draws how scouts are hidden and what those in
// sight do; the secret draws what goes on out of sight.
type fog struct {
	*duel
	scouts     *hindcast.Kind[Scout]
	transcript []string
	heard      int
}

const (
	byDistance = iota
	byFilter
	byGroup
	byOwner
	waysToHide
)

func newFog(t *testing.T, seed uint64) *fog {
	f := &fog{duel: newDuel(t)}
	options := [waysToHide][]hindcast.KindOption{byDistance: {hindcast.Within(50)}, byGroup: {hindcast.GroupOnly}, byOwner: {hindcast.OwnerOnly}}
	f.scouts = hindcast.NewKind[Scout](f.game, options[seed%waysToHide]...)
	if seed%waysToHide == byFilter {
		f.scouts.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, s Scout) bool { return !s.Hidden })
	}
	return f
}

// spawn makes a scout of player 2's that player 1 is not sent, or one that they are.
func (f *fog) spawn(t *hindcast.Tick, seed uint64, hidden bool) {
	s := Scout{Hidden: hidden}
	switch {
	case hidden:
		s.Pos.X = 1000
		f.scouts.Spawn(t, s, hindcast.OwnedBy(2), hindcast.InGroup(2))
	case seed%waysToHide == byOwner:
		if t.InGroup(1, 1) { // once they have joined
			f.scouts.Spawn(t, s, hindcast.OwnedBy(1))
		}
	default:
		s.Roll = t.Rand().IntN(1000)
		f.scouts.Spawn(t, s, hindcast.OwnedBy(0), hindcast.InGroup(1))
	}
}

// play runs the match, in which meddle is a server step, and writes down each of player 1's frames.
func (f *fog) play(seed uint64, meddle func(*hindcast.Tick)) *lab.Player {
	noise, marks := hindcast.NewEvent[Bang](f.game), hindcast.NewKind[Bang](f.game)
	nudge := hindcast.NewEffect(f.scouts, func(t *hindcast.Tick, s *Scout, b Bang) {
		s.Roll = b.N
		noise.Emit(t, b)
	})
	f.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { t.SetGroups(j.Who, hindcast.Group(j.Who)) })
	f.scouts.ServerStep(func(t *hindcast.Tick, s *Scout) {
		s.Pos.Y += t.Rand().Float64() / 10
		switch t.Secret().IntN(60) {
		case 0, 1:
			noise.Emit(t, Bang{t.Rand().IntN(1000)})
		case 2:
			nudge.Announce(t, t.Self(), Bang{t.Secret().IntN(1000)})
		case 3:
			t.Remove(t.Self())
		}
	})
	f.game.ServerStep(meddle)
	script := rand.New(rand.NewPCG(seed, 0))
	f.game.ServerStep(func(t *hindcast.Tick) {
		switch script.IntN(20) {
		case 0, 1, 2:
			f.spawn(t, seed, false)
		case 3:
			marks.Spawn(t, Bang{t.Rand().IntN(1000)})
		}
	})
	f.startWith(lab.Config{Link: fmt.Sprintf("rtt=%dms", 20+script.IntN(150)), Seed: seed})
	watcher := f.arrive(lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) {
		var line strings.Builder
		for id, s := range f.scouts.All(v) {
			fmt.Fprint(&line, id, s)
		}
		for id, m := range marks.All(v) {
			fmt.Fprint(&line, id, m)
		}
		for e := range noise.All(v) {
			f.heard++
			fmt.Fprint(&line, e)
		}
		f.transcript = append(f.transcript, line.String())
	}})
	f.Run(100 * ms)
	f.arrive(lab.PlayerConfig{FrameRate: 10})
	f.Run(5 * second)
	return watcher
}

func sameTranscripts(t *testing.T, a, b *fog) {
	t.Helper()
	between(t, "events heard", a.heard, 10, 1000)
	for i := range a.transcript {
		if a.transcript[i] != b.transcript[i] {
			t.Fatalf("frame %d is\n%s\nin one match and\n%s\nin the other", i, a.transcript[i], b.transcript[i])
		}
	}
}

func TestWhatGoesOnOutOfSightChangesNothingInSight(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var matches [2]*fog
			for secret := range matches {
				f, chance := newFog(t, seed), rand.New(rand.NewPCG(seed, uint64(secret)))
				f.play(seed, func(t *hindcast.Tick) {
					for range chance.IntN(2 + 2*secret) {
						if t.Now() > 60 && t.Rand().IntN(3) == 0 {
							f.spawn(t, seed, true)
						}
					}
				})
				f.Server.Inspect(func(v *hindcast.View) { between(t, "scouts, most of them hidden", f.scouts.Len(v), 5, 1000) })
				matches[secret] = f
			}
			sameTranscripts(t, matches[0], matches[1])
		})
	}
}

func TestPrivateFieldsChangeNoByteCountOfAnothers(t *testing.T) {
	var sizes [2][]int64
	for secret := range sizes {
		d := newDuel(t)
		scouts := hindcast.NewKind[Scout](d.game)
		d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
			for range 10 * (j.Who - 1) {
				scouts.Spawn(t, Scout{}, hindcast.OwnedBy(j.Who), hindcast.InGroup(2))
			}
		})
		chance := rand.New(rand.NewPCG(1, 1))
		scouts.ServerStep(func(t *hindcast.Tick, s *Scout) {
			if t.Now()%120 < 60 {
				s.Pos.X += t.Rand().Float64()
			}
			if secret == 1 {
				s.Purse = chance.Float64()
				s.Plan = chance.IntN(1000)
				s.Grudge++
			}
		})
		d.bodies.Step(func(t *hindcast.Tick, b *Body) { b.Count = scouts.Len(t) }) // so that their floats are sent whole
		d.start("rtt=60ms")
		watcher := d.join(lab.PlayerConfig{FrameRate: 10})
		d.arrive(lab.PlayerConfig{FrameRate: 10})
		for range 1200 {
			sizes[secret] = append(sizes[secret], bytesDown(d.Match, watcher, tick))
		}
		for _, s := range scouts.All(watcher.View()) {
			equal(t, "another's scout", s, Scout{Pos: s.Pos})
		}
	}
	for i := range sizes[0] {
		if sizes[0][i] != sizes[1][i] {
			t.Fatalf("tick %d brought %d bytes in one match and %d in the other", i, sizes[0][i], sizes[1][i])
		}
	}
}

func TestAHiddenEntityIsHeardOnlyWhereTheRulesSaySo(t *testing.T) {
	for way := range uint64(waysToHide) {
		f := newFog(t, way)
		noise := hindcast.NewEvent[Bang](f.game)
		push := hindcast.NewEffect(f.bodies, func(_ *hindcast.Tick, b *Body, _ Bang) { b.Count++ })
		f.start("rtt=100ms")
		var stranger, owner hearing[Bang]
		p := f.join(lab.PlayerConfig{Frame: stranger.frame(noise)})
		f.join(lab.PlayerConfig{Frame: owner.frame(noise)})
		f.order(func(t *hindcast.Tick) { f.spawn(t, way, true) })
		f.Run(second)
		f.order(func(t *hindcast.Tick) {
			f.scouts.Each(t, func(hindcast.ID, *Scout) {
				noise.Emit(t, Bang{1})
				noise.EmitTo(t, hindcast.Others, Bang{2})
				noise.EmitTo(t, hindcast.Everyone, Bang{3})
				push.Announce(t, f.id(p), Bang{})
			})
			id, _ := f.scouts.OwnedBy(t, 2)
			f.scouts.Edit(t, id, func(*Scout) { noise.Emit(t, Bang{4}) })
		})
		f.RunUntil(second, func() bool { return f.real(p).Count > 0 })
		equal(t, "pushes that the stranger knew of beforehand", f.drawn(p).Count, 0)
		f.Run(second)
		equal(t, "pushes", f.drawn(p).Count, 1)
		equal(t, "what the stranger heard", bangs(&stranger), "[3]")
		equal(t, "what the owner heard", bangs(&owner), "[1 3 4]")
	}
}

func bangs(h *hearing[Bang]) string {
	var all []int
	for _, e := range h.events {
		all = append(all, e.Value.N)
	}
	return fmt.Sprint(all)
}

func TestAnEmitThatCouldReachNobodyIsRefused(t *testing.T) {
	for _, option := range []hindcast.KindOption{hindcast.NeverSent, hindcast.OwnerOnly, hindcast.GroupOnly} {
		d := newDuel(t)
		traps, noise := hindcast.NewKind[Scout](d.game, option), hindcast.NewEvent[Bang](d.game)
		mistakes := d.startNotingMistakes()
		d.order(func(tk *hindcast.Tick) {
			traps.Edit(tk, traps.Spawn(tk, Scout{}), func(*Scout) {
				equal(t, "the key", noise.Emit(tk, Bang{}), 0)
				noise.EmitTo(tk, hindcast.Everyone, Bang{})
			})
		})
		_ = mistakes.take(t, "Bang would reach nobody")
	}
}

// secretSwapper is a server's entropy with the bytes at some places changed.
type secretSwapper struct {
	from   *rand.ChaCha8
	read   int
	change int
}

func (s *secretSwapper) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	if i := s.change - s.read; i >= 0 && i < n {
		p[i]++
	}
	s.read += n
	return n, err
}

// Clients hold what predicted draws follow from. So some of a server's entropy must change every draw
// that only the server makes, and none that is predicted.
func TestDrawsThatOnlyTheServerMakesDoNotFollowFromWhatClientsHold(t *testing.T) {
	draws := func(change int) map[string]uint64 {
		d, got := newDuel(t), map[string]uint64{}
		draw := func(t *hindcast.Tick, where string) {
			if got[where] == 0 && onServer(t) {
				got[where] = t.Rand().Uint64()
			}
		}
		marks := hindcast.NewKind[Bang](d.game)
		d.game.OnStart(func(t *hindcast.Tick) { draw(t, "OnStart"); marks.Spawn(t, Bang{}) })
		d.game.OnJoin(func(t *hindcast.Tick, _ hindcast.Join) { draw(t, "OnJoin") })
		d.game.ServerStep(func(t *hindcast.Tick) { draw(t, "the game's ServerStep") })
		d.bodies.ServerStep(func(t *hindcast.Tick, _ *Body) { draw(t, "a kind's ServerStep") })
		marks.Step(func(t *hindcast.Tick, _ *Bang) { draw(t, "the step of nobody's entity") })
		d.bodies.Step(func(t *hindcast.Tick, _ *Body) {
			draw(t, "predicted")
			t.Server(func() { draw(t, "Tick.Server") })
		})
		server := must(hindcast.NewServer(d.game, hindcast.ServerConfig{Rand: &secretSwapper{from: rand.NewChaCha8([32]byte{}), change: change}}))
		client := must(server.Connect(hindcast.ClientConfig{Rand: rand.NewChaCha8([32]byte{1})}))
		for now := newHotel(t).now; got["predicted"] == 0; now = now.Add(tick) {
			client.Update(now)
		}
		return got
	}
	base := draws(-1)
	equal(t, "places", len(base), 7)
	for change := 0; change < 200; change += 8 {
		differing := 0
		other := draws(change)
		for where := range base {
			if other[where] != base[where] {
				differing++
			}
		}
		if other["predicted"] == base["predicted"] && differing == len(base)-1 {
			return
		}
	}
	t.Error("no part of the server's entropy changes all its own draws and no predicted one")
}

func TestOthersLeavesOutWhoeverAHandlerRunsFor(t *testing.T) {
	d := newDuel(t)
	noise := hindcast.NewEvent[Bang](d.game, hindcast.Reliable)
	shout := hindcast.NewRequest(d.game, func(t *hindcast.Tick, _ hindcast.PlayerID, b Bang) { noise.EmitTo(t, hindcast.Others, b) })
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { noise.EmitTo(t, hindcast.Others, Bang{int(j.Who)}) })
	d.start("rtt=100ms")
	var first, last hearing[Bang]
	p := d.join(lab.PlayerConfig{Frame: first.frame(noise)})
	d.join(lab.PlayerConfig{Frame: last.frame(noise)})
	equal(t, "sending", shout.Send(p.Client, Bang{7}), nil)
	d.Run(second)
	equal(t, "what the sender heard", bangs(&first), "[2]")
	equal(t, "what the other heard", bangs(&last), "[7]")
}
