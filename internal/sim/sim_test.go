package sim

import (
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

func TestOrderOfATick(t *testing.T) {
	d := newDuo()
	d.server.Announce(0, d.ship, []int64{5})
	d.client.Sim.Effects.Add(&d.server.Sim.Effects.Pending[0])
	d.serve(2)
	d.predict(2)
	for i, name := range []string{"the ship's step", "the server's step", "the shot's step", "the world's step"} {
		d.steps[i] = func(s *player, _ *state.Entity) { s.say("%s", name) }
	}
	d.press = func(s *player) { s.spawn(shot, 0, Spawn{}) }
	in := intent([]input.Press{pressed(11)})
	in.Presses[0].Tick = 13
	in.Command.Look.Yaw = 100

	d.note("What happened, the turn of the mouse, effects, the steps, and last a new shot catches up.")
	d.server.Run(&Outside{Happenings: []Happening{{What: Requested}}, Intents: []input.Intent{in}})
	d.note("A client leaves out the server's step, and flies its shot between ticks.")
	d.client.Run(in, false)
	d.note("In the next tick the shot steps in its turn.")
	d.serve(1)
	d.compare(t)
}

func TestKeysAreTheSameOnBothSides(t *testing.T) {
	d := newDuo()
	keys := map[string][]uint64{}
	draw := func(s *player) []uint64 {
		event := s.Output.Emit(0, state.Audience{}, nil)
		return []uint64{event, s.Scope.Random(), uint64(s.spawn(mine, 0, Spawn{}))}
	}
	shared := func(s *player) {
		keys[s.name] = append(keys[s.name], draw(s)...)
		s.OnServer(func(*Authority) {
			outer := s.Scope.EnterServer()
			draw(s)
			s.Scope.Leave(outer)
		})
		keys[s.name] = append(keys[s.name], draw(s)...)
	}
	d.steps[shipStep] = func(s *player, _ *state.Entity) { shared(s) }
	d.steps[worldStep] = d.steps[shipStep]
	d.steps[serverStep] = func(s *player, _ *state.Entity) { draw(s) }
	d.press = shared
	d.serve(3, pressed(8))
	d.predict(3, pressed(8))
	if len(keys["server"]) == 0 || !slices.Equal(keys["server"], keys["client"]) {
		t.Errorf("server-only code shifted the keys:\n%x\n%x", keys["server"], keys["client"])
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys["client"]))); len(distinct) != len(keys["client"]) {
		t.Errorf("a key came twice: %x", keys["client"])
	}
	keys["client"] = nil
	d.client.RollBack(10, state.Applied{})
	d.predict(3, pressed(8))
	if !slices.Equal(keys["server"], keys["client"]) {
		t.Errorf("a replay has other keys:\n%x\n%x", keys["server"], keys["client"])
	}
}

func TestAPressThatRunsLateKeepsItsKeys(t *testing.T) {
	d := newDuo()
	var ids []state.ID
	d.press = func(s *player) { ids = append(ids, s.spawn(mine, 0, Spawn{})) }
	d.predict(1, pressed(8))
	d.serve(2)
	d.serve(1, pressed(8))
	if len(ids) != 2 || ids[0] != ids[1] {
		t.Errorf("the sides spawned %x", ids)
	}
}

func TestOriginsAndMotions(t *testing.T) {
	d := newDuo()
	origins := map[state.Origin]string{state.FromServer: "from the server", state.FromBoth: "from both",
		state.KeptByOwner: "kept by its owner", state.Unpredicted: "unpredicted", state.Local: "local"}
	motions := map[state.Motion]string{state.Stepped: "stepped", state.CaughtUp: "caught up", state.Flown: "flown"}
	d.press = func(s *player) {
		report := func(what string, id state.ID) {
			if e := s.World.Get(id); e != nil {
				s.say("%s: %s, %s, born at %d", what, origins[e.Origin], motions[e.Motion], e.Born)
			} else {
				s.say("%s: not made", what)
			}
		}
		report("a mine", s.spawn(mine, 0, Spawn{}))
		report("nobody's mine", s.spawn(mine, 0, Spawn{Owned: true}))
		report("nobody's shared ball", s.spawn(ball, 0, Spawn{Owned: true}))
		report("Unpredicted", s.spawn(mine, 0, Spawn{Unpredicted: true}))
		report("NotToOwner", s.spawn(mine, 0, Spawn{NotToOwner: true}))
		report("Local", s.spawn(mine, 0, Spawn{Local: true}))
		report("a shot", s.spawn(shot, 0, Spawn{}))
		report("NoCatchUp", s.spawn(shot, 0, Spawn{NoCatchUp: true}))
		s.OnServer(func(*Authority) {
			outer := s.Scope.EnterServer()
			report("a mine from server-only code", s.spawn(mine, 0, Spawn{}))
			s.Scope.Leave(outer)
		})
	}
	d.note("A press spawns one of each, with tick 8 on screen.")
	d.serve(1, pressed(8))
	d.note("The client makes only what it will predict.")
	d.predict(1, pressed(8))
	d.note("A shot is born no further back than the rewind limit of five ticks.")
	d.press = func(s *player) { s.say("born at %d", s.World.Get(s.spawn(shot, 0, Spawn{})).Born) }
	d.serve(1, pressed(2))
	d.compare(t)
}

func move(_ *player, e *state.Entity) { e.Row[x]++ }

func TestRollBackAndReplay(t *testing.T) {
	d := newDuo()
	var laid state.ID
	d.press = func(s *player) { laid = s.spawn(mine, s.World.Get(d.ship).Row[x], Spawn{}) }
	d.steps[shipStep] = func(s *player, e *state.Entity) {
		move(s, e)
		if s.World.Now == 13 {
			s.Remove(laid)
		}
	}
	d.note("The ship moves one a tick. It lays a mine in tick 11, and removes it in 13.")
	d.predict(4, pressed(8))
	d.list(d.client.Sim)
	d.note("Going back before the removal revives the mine.")
	d.client.RollBack(12, state.Applied{Press: 1})
	d.list(d.client.Sim)
	d.note("Going back before the press erases it.")
	d.client.RollBack(10, state.Applied{})
	d.list(d.client.Sim)
	d.note("The server had the ship at 100, and the replay starts from there.")
	d.correct(100)
	d.predict(2, pressed(8))
	d.list(d.client.Sim)
	d.compare(t)
}

func fire(s *player) { s.spawn(shot, s.World.Get(s.duo.ship).Row[x], Spawn{}) }

func TestAFlightIsTheSameOnBothSides(t *testing.T) {
	d := newDuo()
	draws := map[string][]uint64{}
	d.press = fire
	d.steps[shipStep] = move
	d.steps[shotStep] = func(s *player, e *state.Entity) {
		e.Row[x] += 10
		draws[s.name] = append(draws[s.name], s.Scope.Random())
		target := s.World.Get(d.ship).Row
		if past := s.Views.Behind(); past != nil {
			target = past.Table(ship).Row(past.Table(ship).Find(d.ship))
		}
		s.say("the shot is at %d in its shooter's tick %d, and sees the ship at %d", e.Row[x], s.Scope.Tick(), target[x])
	}
	d.serve(3)
	d.predict(3)
	press := pressed(11)
	press.Tick = 14
	d.note("Fired in tick 14 with 11 on screen, the shot catches up at once, through the world as it was.")
	d.serve(2, press)
	d.note("The shooter flies it as render time passes, and meets the same world.")
	d.predict(2, press)
	d.flyTo(12)
	d.predict(3)
	d.flyTo(15)
	d.compare(t)
	if !slices.Equal(draws["server"], draws["client"]) {
		t.Errorf("the shot drew other numbers on each side: %x", draws)
	}
}

func TestAFlightInAReplay(t *testing.T) {
	d := newDuo()
	d.press = fire
	d.steps[shotStep] = move
	replay := func(what string, from int64, presses ...input.Press) {
		d.note("%s", what)
		d.client.Sim.Output.Clear()
		d.client.RollBack(10, state.Applied{})
		d.correct(from)
		d.predict(1, presses...)
		d.client.WithdrawInDoubt()
		d.list(d.client.Sim)
		d.note("\t%d withdrawn", len(d.client.Sim.Output.Withdrawn))
	}
	d.predict(1, pressed(8))
	d.flyTo(10)
	replay("A shot has flown two ticks. Fired again as before, it keeps them.", 0, pressed(8))
	replay("Fired from elsewhere, it starts over.", 50, pressed(8))
	replay("Not fired, it is gone.", 50)
	d.compare(t)
}

func TestWhenEffectsApply(t *testing.T) {
	d := newDuo()
	d.note("An effect that a player sends to their own ship applies at once.")
	d.press = func(s *player) { s.Effects.Send(0, d.ship, []int64{1}) }
	d.serve(1, pressed(8))
	d.predict(1, pressed(8))

	d.note("An announced one waits out the owner's lead of two ticks, and applies again in a replay.")
	d.note("\tdue at %d", d.server.Announce(0, d.ship, []int64{2}))
	d.client.Sim.Effects.Add(&d.server.Sim.Effects.Pending[0])
	d.serve(4)
	d.predict(4)
	d.client.RollBack(12, state.Applied{Press: 1})
	d.predict(3)

	d.note("A shot that bursts two ticks after it is fired pushes its shooter when they see that.")
	d.press = fire
	d.steps[shotStep] = func(s *player, e *state.Entity) {
		move(s, e)
		if e.Row[x] == 5 {
			s.Effects.Send(0, d.ship, []int64{3})
			s.Remove(e.ID)
			s.say("the shot bursts")
		}
	}
	press := pressed(13)
	press.Number = 2
	press.Tick = 16
	d.serve(4, press)
	d.predict(2, press)
	d.flyTo(15)
	d.predict(2)
	d.compare(t)
}

func TestAChangeOfMapIsACut(t *testing.T) {
	d := newDuo()
	d.steps[serverStep] = func(s *player, _ *state.Entity) {
		if s.World.Now == 11 {
			d.server.Announce(0, d.ship, []int64{1})
			d.server.ChangeMap()
			d.server.Announce(0, d.ship, []int64{2})
		}
	}
	d.press = func(s *player) { s.say("the press runs") }
	d.note("The map changes in tick 11, between a push of 1 and a push of 2. Only the later is kept.")
	d.serve(4)
	d.note("\tthe ship has teleported %d time", d.server.Sim.World.Get(d.ship).Row[teleports])
	d.note("A look at the past stops at the cut.")
	past, _ := d.server.Sim.Views.Past(d.server.Sim.World.Rate.Time(state.MaxGap))
	d.note("\ttick %d", past.Render.Tick())
	d.note("A press made while the old map was on screen is dropped.")
	d.serve(1, pressed(10))
	d.note("One made on the new map is not.")
	d.serve(1, pressed(11))
	d.compare(t)
}
