package rules

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

func TestAPersonAndThreeBotsLootAndGetOut(t *testing.T) {
	s := newStage(t, 1, 3)
	a := s.actors[0]
	a.playAsBot()
	s.await("a full jeep", 30*time.Second, func() bool { return FreeSeat(a.View()) == OnFoot })
	s.await("the pad", time.Minute, func() bool { return Raids.Get(a.View()).LiftAt != 0 })
	carried := 0
	s.Server.Inspect(func(v *hindcast.View) {
		for _, r := range Raiders.All(v) {
			if r.Seat != OnFoot {
				carried += Worth(r.Bag...)
			}
		}
	})
	s.await("the lift", 10*time.Second, func() bool { return Raids.Get(a.View()).NextAt != 0 })
	if raid := Raids.Get(a.View()); raid.Lost || carried == 0 || raid.Banked != carried {
		t.Errorf("they arrived with %d, and ended with %+v", carried, raid)
	}

	oldJeep, _ := TheJeep(a.View())
	a.frame = func(v *hindcast.View) {
		me := a.raider()
		jeep, _ := TheJeep(v)
		landed := me.Pos.Dist(Sites.Built(v).Landing) < 3 && me.Seat == OnFoot
		if fresh := Sites.Get(v).Number == 2; fresh != landed || fresh != (jeep != oldJeep) || jeep == 0 {
			t.Errorf("a frame of map %d has jeep %d and %+v", Sites.Get(v).Number, jeep, me)
		}
	}
	s.await("the next map", 10*time.Second, func() bool { return Sites.Get(a.View()).Number == 2 })
	s.Run(time.Second)
	s.checkTiles(a)
	if s.audit().RewindsChecked == 0 {
		t.Error("no shot was checked")
	}
}

// checkTiles compares the tiles on a player's screen with the server's.
func (s *stage) checkTiles(a *actor) {
	s.t.Helper()
	s.Server.Inspect(func(truth *hindcast.View) {
		for c := range cellsIn(a.raider().Pos, geom.Vec2{X: 20, Y: 12}) {
			if c.Tile(a.View()) != c.Tile(truth) {
				s.t.Errorf("tile %v is %d, and is drawn as %d", c, c.Tile(truth), c.Tile(a.View()))
				return
			}
		}
	})
}

func TestMovesShowInTheNextFrame(t *testing.T) {
	s := newStage(t, 1, 0)
	a := s.actors[0]
	s.set(cue{What: placeChest, At: a.raider().Pos}, cue{What: setHealth, Who: a.who(), Number: 20})
	id, chest := ChestInReach(a.View(), a.raider())
	for i := range 41 {
		put := i%2 == 1
		s.must(Moves.Do(a.Client, a.Now(), Move{Chest: id, Serial: chest.Items[0].Serial, Put: put}))
		s.nextFrame(a)
		shown, _ := Chests.Get(a.View(), id)
		if bag := a.raider().Bag; (len(bag) == 0) != put || len(bag)+len(shown.Items) != len(chest.Items) {
			t.Fatalf("after move %d the bag has %v and the chest %v", i, bag, shown.Items)
		}
		s.Run(50 * time.Millisecond)
	}
	s.must(Uses.Do(a.Client, a.Now(), Use{Serial: chest.Items[0].Serial}))
	s.Run(time.Second)
	if me := a.raider(); me.Health != 80 || len(me.Bag) != 0 {
		t.Errorf("the raider ends as %+v", me)
	}
	a.checkPredictions(t)
	s.audit()
}

func TestTwoRaidersNeverDoubleOrLoseAnItem(t *testing.T) {
	s := newStage(t, 2, 0)
	at := s.route.At(14)
	s.set(cue{What: dismissGuards}, cue{What: placeChest, At: at},
		cue{What: placeRaider, Who: s.actors[0].who(), At: at}, cue{What: placeRaider, Who: s.actors[1].who(), At: at})
	id, chest := ChestInReach(s.actors[0].View(), s.actors[0].raider())
	won := map[hindcast.ID]bool{}
	for round := range 60 {
		for _, a := range s.actors {
			s.must(Moves.Do(a.Client, a.Now(), Move{Chest: id, Serial: chest.Items[0].Serial, Put: round%2 == 1}))
		}
		if round%10 == 5 {
			s.actors[round/10%2].Outage(700 * time.Millisecond)
		}
		s.Run(250 * time.Millisecond)
		s.Server.Inspect(func(v *hindcast.View) {
			now, _ := Chests.Get(v, id)
			all := now.Items
			for raider, r := range Raiders.All(v) {
				all = append(all, r.Bag...)
				if len(r.Bag) > 0 {
					won[raider] = true
				}
			}
			slices.SortFunc(all, func(a, b Item) int { return cmp.Compare(a.Serial, b.Serial) })
			if !slices.Equal(all, chest.Items) {
				t.Errorf("in round %d there are %v, of %v", round, all, chest.Items)
			}
		})
	}
	if len(won) != 2 {
		t.Errorf("only %d of them ever had the item", len(won))
	}
	s.audit()
}

func TestDiggingIsPredictedAndTheMapComesByRegion(t *testing.T) {
	s := newStage(t, 2, 0)
	digger, other := s.actors[0], s.actors[1]
	far := Cell{X: Width - 1, Y: Height / 2}
	if far.Tile(digger.View()) != Sand {
		t.Error("the far end of the map was sent")
	}
	wall := CellAt(s.route.Landing)
	for !wall.Tile(digger.View()).Wall() {
		wall.Y--
	}
	s.set(cue{What: placeRaider, Who: digger.who(), At: wall.Middle().Add(geom.Vec2{Y: 1})})
	s.must(Digs.Do(digger.Client, digger.Now(), Dig{At: Cell{X: wall.X, Y: wall.Y - 5}})) // out of reach
	for _, want := range []Tile{Cracked, Rubble} {
		s.must(Digs.Do(digger.Client, digger.Now(), Dig{At: wall}))
		s.nextFrame(digger)
		if got := wall.Tile(digger.View()); got != want {
			t.Errorf("the frame after a blow has tile %d, not %d", got, want)
		}
		s.Run(200 * time.Millisecond)
	}
	digger.hold(plan{move: geom.Vec2{Y: -1}})
	s.Run(time.Second)
	if CellAt(digger.raider().Pos) != wall || (Cell{X: wall.X, Y: wall.Y - 5}).Tile(digger.View()) != Earth {
		t.Errorf("the digger is at %v, and dug %v", digger.raider().Pos, wall)
	}
	digger.checkPredictions(t)
	s.checkTiles(other)

	s.set(cue{What: placeRaider, Who: other.who(), At: s.route.Exit})
	if far.Tile(other.View()) != Bedrock {
		t.Error("the far end of the map was not sent to a raider who is there")
	}
	s.audit()
}

// crew seats the first actor at the wheel and the second at the gun.
func (s *stage) crew() (driver, gunner *actor) {
	driver, gunner = s.actors[0], s.actors[1]
	s.must(Sits.Do(driver.Client, driver.Now(), Sit{Seat: Driver}))
	s.must(Sits.Do(gunner.Client, gunner.Now(), Sit{Seat: Gunner}))
	s.Run(time.Second)
	s.set()
	return driver, gunner
}

// swerve drives east along the road, from side to side.
func (s *stage) swerve(driver *actor) {
	driver.frame = func(v *hindcast.View) {
		_, jeep := TheJeep(v)
		ahead := s.route.At(jeep.Pos.X + 5).Sub(jeep.Pos).Unit()
		driver.hold(plan{move: ahead.Rotate(40 * math.Sin(v.Now()/12))})
	}
}

func TestAGunnerHitsWhatTheySeeFromASwervingJeep(t *testing.T) {
	s := newStage(t, 2, 0)
	scene := []cue{{What: dismissGuards}}
	for x := 24.0; x < 110; x += 4 {
		scene = append(scene, cue{What: placeGuard, At: s.route.At(x).Add(geom.Vec2{Y: -3}), Number: GuardHealth})
	}
	driver, gunner := s.crew()
	s.set(scene...)
	s.swerve(driver)
	var confirmed, retracted int
	gunner.frame = func(v *hindcast.View) {
		var p plan
		me := gunner.raider()
		p.fight(v, me)
		gunner.hold(p)
		if _, jeep := TheJeep(v); me.Pos.Dist(jeep.Pos.Add(Gunner.Offset().Rotate(float64(jeep.Heading)))) > 0.01 {
			t.Errorf("the gunner is drawn at %v, off the seat of %+v", me.Pos, jeep)
		}
		for hit := range Hits.Verdicts(v) {
			if hit.Status == hindcast.StatusConfirmed {
				confirmed++
			} else {
				retracted++
			}
		}
	}
	before := gunner.Client.Stats()
	s.Run(10 * time.Second)
	after := gunner.Client.Stats()
	corrections, snapshots := after.Corrections-before.Corrections, after.Snapshots-before.Snapshots
	t.Logf("%d hits confirmed and %d retracted; %d of %d snapshots corrected", confirmed, retracted, corrections, snapshots)
	if confirmed < 50 || 99*retracted > confirmed || 100*corrections > snapshots {
		t.Errorf("too many were wrong: %v", gunner.corrections)
	}
	if x := gunner.raider().Pos.X; x < 85 {
		t.Errorf("the jeep is only %.0f m along, short of the second barricade", x)
	}
	if audit := s.audit(); audit.RewindsChecked < 50 {
		t.Errorf("only %d shots were checked", audit.RewindsChecked)
	}
}

func TestABotAtTheGunAimsTrueWhicheverWayTheJeepFaces(t *testing.T) {
	s := newStage(t, 1, 1)
	driver := s.actors[0]
	s.set(cue{What: dismissGuards})
	s.must(Sits.Do(driver.Client, driver.Now(), Sit{Seat: Driver}))
	s.Run(2 * time.Second)
	driver.hold(plan{move: geom.Vec2{Y: 1}})
	s.Run(700 * time.Millisecond)
	driver.hold(plan{})
	s.Run(time.Second)

	s.set(cue{What: placeGuard, At: driver.raider().Pos.Add(geom.Vec2{X: 4}), Number: 1})
	relieved := func() bool {
		for _, g := range Guards.All(driver.View()) {
			return g.Health == GuardHealth
		}
		return false
	}
	if !s.RunUntil(10*time.Second, relieved) {
		_, gunner := Seated.Get(driver.View(), Gunner)
		_, jeep := TheJeep(driver.View())
		for _, g := range Guards.All(driver.View()) {
			t.Errorf("the guard is at %.1f degrees, the gun at %.1f and the jeep at %.1f", Heading(g.Pos.Sub(gunner.Pos)), gunner.Aim.Yaw, jeep.Heading)
		}
	}
	s.audit()
}

func TestTheGunIsDrawnAndFiredWithinItsArc(t *testing.T) {
	s := newStage(t, 2, 0)
	_, gunner := s.crew()
	_, jeep := TheJeep(gunner.View())
	swing := func(yaw float64) float64 { return jeep.Heading.To(geom.Angle(yaw)) }
	var widestDrawn, widestFired float64
	gunner.frame = func(v *hindcast.View) {
		widestDrawn = max(widestDrawn, math.Abs(swing(gunner.raider().Aim.Yaw)))
		for shot := range Shots.All(v) {
			widestFired = max(widestFired, math.Abs(swing(Heading(shot.Value.To.Sub(shot.Value.From)))))
		}
		gunner.hold(plan{aim: Along(2 * v.Now()), fire: true})
	}
	s.Run(4 * time.Second)
	if math.Abs(widestDrawn-GunArc) > 0.1 || math.Abs(widestFired-GunArc) > 1 {
		t.Errorf("the gun was drawn up to %.1f degrees round, and fired up to %.1f", widestDrawn, widestFired)
	}
	s.audit()
}

func TestGettingInAndOutOfAMovingJeepDoesNotLeap(t *testing.T) {
	s := newStage(t, 2, 0)
	s.set(cue{What: dismissGuards})
	driver, gunner := s.crew()
	const usual = topSpeed / 60
	for _, a := range s.actors {
		last := map[hindcast.ID]geom.Vec2{}
		step := func(id hindcast.ID, p geom.Vec2) {
			if was, ok := last[id]; ok && was.Dist(p) > 2*usual {
				t.Errorf("at tick %.1f player %d saw entity %d leap %.2f m, to %.2f", a.View().Now(), a.who(), id, was.Dist(p), p)
			}
			last[id] = p
		}
		a.frame = func(v *hindcast.View) {
			id, jeep := TheJeep(v)
			step(id, jeep.Pos)
			for id, r := range Raiders.All(v) {
				step(id, r.Pos)
			}
			var p plan
			if a.raider().Seat == Driver {
				p.move = s.route.At(jeep.Pos.X + 5).Sub(jeep.Pos).Unit()
			}
			a.hold(p)
		}
	}
	for _, change := range []struct {
		after time.Duration
		a     *actor
		seat  Seat
	}{
		{1503 * time.Millisecond, gunner, OnFoot},
		{103 * time.Millisecond, gunner, Gunner},
		{1503 * time.Millisecond, driver, OnFoot},
		{403 * time.Millisecond, gunner, Driver},
		{2003 * time.Millisecond, gunner, OnFoot},
	} {
		s.Run(change.after) // the odd milliseconds put each change at another point of its tick
		s.must(Sits.Do(change.a.Client, change.a.Now(), Sit{Seat: change.seat}))
		s.nextFrame(change.a)
		if got := change.a.raider().Seat; got != change.seat {
			t.Errorf("a raider who asked for seat %d has %d", change.seat, got)
		}
	}
	s.Run(time.Second)
	s.audit()
}

func TestAShotAtAFallenGuardSparesTheRelief(t *testing.T) {
	s := newStage(t, 2, 0)
	s.set(cue{What: dismissGuards}, cue{What: placeGuard, At: s.route.At(17), Number: 1})
	hits := 0
	for _, a := range s.actors {
		fired := false
		a.frame = func(v *hindcast.View) {
			var p plan
			p.fight(v, a.raider())
			p.fire = !fired
			fired = true
			a.hold(p)
			for hit := range Hits.Verdicts(v) {
				if hit.Status == hindcast.StatusConfirmed {
					hits++
				}
			}
		}
	}
	s.Run(time.Second)
	var left []Guard
	s.Server.Inspect(func(v *hindcast.View) {
		for _, g := range Guards.All(v) {
			left = append(left, g)
		}
	})
	if hits != 2 || len(left) != 1 || left[0].Reserves != 0 || left[0].Health != GuardHealth {
		t.Errorf("after %d hits the guards are %+v", hits, left)
	}
	s.audit()
}

func TestAFallenRaiderDropsTheirBagWatchesAndReturns(t *testing.T) {
	s := newStage(t, 2, 0)
	victim, mate := s.actors[0], s.actors[1]
	here, far := s.route.At(14), s.route.At(100)
	s.set(cue{What: dismissGuards}, cue{What: placeChest, At: here}, cue{What: placeChest, At: far},
		cue{What: placeRaider, Who: victim.who(), At: here}, cue{What: placeRaider, Who: mate.who(), At: far})
	for _, a := range s.actors {
		id, chest := ChestInReach(a.View(), a.raider())
		s.must(Moves.Do(a.Client, a.Now(), Move{Chest: id, Serial: chest.Items[0].Serial}))
	}
	s.Run(4 * time.Second)
	carried := victim.raider().Bag
	if _, other := Raiders.OwnedBy(victim.View(), mate.who()); len(other.Bag) != 0 {
		t.Error("a raider who is standing sees into another's bag")
	}

	s.set(cue{What: setHealth, Who: victim.who(), Number: 10}, cue{What: placeSniper, At: s.route.At(19)})
	s.await("a view of the team-mate", 5*time.Second, func() bool { return victim.View().ViewingAs() == mate.who() })
	s.Run(2 * time.Second)
	_, watched := Raiders.OwnedBy(victim.View(), mate.who())
	if chest, _ := ChestInReach(victim.View(), watched); chest == 0 || len(watched.Bag) != 1 {
		t.Errorf("the spectator sees chest %d beside %+v", chest, watched)
	}
	s.Server.Inspect(func(v *hindcast.View) {
		var dropped []Item
		for _, c := range Chests.Near(v, here.WithZ(0), 1) {
			if c.Dropped {
				dropped = append(dropped, c.Items...)
			}
		}
		if len(carried) != 1 || !slices.Equal(dropped, carried) {
			t.Errorf("they carried %v, and dropped %v", carried, dropped)
		}
	})

	s.await("their return", downTime, func() bool { return victim.raider().Health > 0 })
	s.Run(time.Second)
	if me := victim.raider(); me.Pos.Dist(far) > 0.1 || len(me.Bag) != 0 || victim.View().ViewingAs() != 0 {
		t.Errorf("they came back as %+v", me)
	}
	s.audit()
}

func TestAFriendTakesABotsPlaceAndTheJeepOutlastsItsDriver(t *testing.T) {
	s := newStage(t, 1, 3)
	first, friend := s.actors[0], s.join()
	s.Run(2 * time.Second)
	if n := Raiders.Len(friend.View()); n != SquadSize || friend.raider().Health == 0 {
		t.Fatalf("the squad has %d, and the friend is %+v", n, friend.raider())
	}
	s.must(Sits.Do(first.Client, first.Now(), Sit{Seat: Driver}))
	s.await("a driver", 2*time.Second, func() bool {
		jeep, _ := Jeeps.OwnedBy(friend.View(), first.who())
		return jeep != 0
	})
	s.must(first.Client.Close())
	s.await("the driver to go", 15*time.Second, func() bool { return Raiders.Len(friend.View()) < SquadSize })
	if Jeeps.Len(friend.View()) != 1 {
		t.Error("the jeep left with its driver")
	}
	s.audit()
}

func TestAKillcamShowsTheFatalShotAndNoSecrets(t *testing.T) {
	s := newStage(t, 2, 0)
	victim, mate := s.actors[0], s.actors[1]
	s.set(cue{What: dismissGuards}, cue{What: placeRaider, Who: mate.who(), At: s.route.At(70)})
	var falls []Fall
	var replay *hindcast.Replay
	for _, a := range s.actors {
		a.frame = func(v *hindcast.View) {
			for fall, r := range Killcams.All(v) {
				falls = append(falls, fall)
				replay = r
			}
		}
	}
	s.set(cue{What: setHealth, Who: victim.who(), Number: 20}, cue{What: placeSniper, At: s.route.At(18)})
	s.await("a fall", 10*time.Second, func() bool { return victim.raider().Health == 0 })
	s.await("the killcam", 2*time.Second, func() bool { return replay != nil })
	s.Run(time.Second)
	if len(falls) != 1 {
		t.Fatalf("the two players got killcams of %v", falls)
	}

	var health []int
	shots := 0
	info := replay.Info()
	for tick := info.Start; tick <= info.End; tick++ {
		v, err := replay.View(float64(tick), 0)
		s.must(err)
		me, _ := Raiders.Get(v, falls[0].Victim)
		health = append(health, me.Health)
		for range Shots.All(v) {
			shots++
		}
		killer, ok := Guards.Get(v, falls[0].Killer)
		if killer.Reserves != 0 || (tick == info.End && !ok) {
			t.Fatalf("at tick %d the killer is %+v", tick, killer)
		}
		if near, far := (Cell{Y: Height / 2}), (Cell{X: Width - 1, Y: Height / 2}); near.Tile(v) != Bedrock || far.Tile(v) != Sand {
			t.Fatalf("at tick %d the ends of the map are %d and %d", tick, near.Tile(v), far.Tile(v))
		}
	}
	if health = slices.Compact(health); shots == 0 || !slices.Equal(health[max(len(health)-2, 0):], []int{5, 0}) {
		t.Errorf("the killcam has %d shots, and health of %v", shots, health)
	}
	s.audit()
}
