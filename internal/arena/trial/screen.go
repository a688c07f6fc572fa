package trial

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// Screens is what clients can tell from their frames alone.
type Screens struct {
	LookLatencyFramesMax int `json:"look_latency_frames_max"`
	DuplicateSpawns      int `json:"duplicate_spawns"`
	DuplicateEvents      int `json:"duplicate_events"`
	RocketJumps          int `json:"rocket_jumps"`
	Deaths               int `json:"deaths"`
}

func (s *Screens) add(t Screens) {
	s.LookLatencyFramesMax = max(s.LookLatencyFramesMax, t.LookLatencyFramesMax)
	s.DuplicateSpawns += t.DuplicateSpawns
	s.DuplicateEvents += t.DuplicateEvents
	s.RocketJumps += t.RocketJumps
	s.Deaths += t.Deaths
}

// A cause names what led to a missile or an event by its content, so that one is recognised even
// when the library has given it a second id or key.
type cause struct {
	who    hindcast.PlayerID
	weapon rules.Weapon
	stamp  rules.Stamp
	pellet int
}

// sameBlast is how near in metres two explosions of one missile are the same one. Further apart,
// the client had the missile hit something else, which is a misprediction.
const sameBlast = 1.0

// A screen measures one client's frames.
type screen struct {
	Screens
	arena *rules.Arena
	look  lookMeter

	forgetAt   time.Time
	missiles   recent[hindcast.ID, struct{}]
	launches   recent[cause, struct{}]
	shots      recent[cause, showings]
	explosions recent[cause, geom.Vec3]
	keys       recent[hindcast.EventKey, struct{}]
}

func (s *screen) watch(now time.Time, v *hindcast.View, stats hindcast.Stats, counted bool) {
	if now.After(s.forgetAt) || stats.TickRate == 0 { // keys start again with each connection
		s.forgetAt = now.Add(rules.StampPeriod / 3)
		s.missiles.age()
		s.launches.age()
		s.shots.age()
		s.explosions.age()
		s.keys.age()
	}
	a, found := s.arena, Screens{}
	_, me := a.Players.OwnedBy(v, v.Me())
	found.LookLatencyFramesMax = s.look.frame(me, int64(v.Now()), stats)
	found.DuplicateSpawns = s.respawned(v, a.Rockets, rules.RocketLauncher) + s.respawned(v, a.Grenades, rules.GrenadeLauncher)
	found.DuplicateEvents = s.repeated(v)
	for e := range a.Cues[rules.RocketJumped].All(v) {
		count(&found.RocketJumps, e.Value.Who == v.Me() && e.Status == hindcast.StatusConfirmed)
	}
	for e := range a.Cues[rules.RocketJumped].Verdicts(v) {
		count(&found.RocketJumps, e.Status == hindcast.StatusConfirmed)
	}
	for e := range a.Kills.All(v) {
		count(&found.Deaths, e.Value.Victim == v.Me())
	}
	if counted {
		s.add(found)
	}
}

// respawned counts the missiles that are new in a frame although their launch has been shown.
func (s *screen) respawned(v *hindcast.View, kind *hindcast.Kind[rules.Missile], weapon rules.Weapon) (n int) {
	for id, m := range kind.All(v) {
		if _, known := s.missiles.swap(id, struct{}{}); !known {
			_, shown := s.launches.swap(cause{who: kind.Owner(v, id), weapon: weapon, stamp: m.Stamp}, struct{}{})
			count(&n, shown)
		}
	}
	return n
}

// showings are the deliveries of the shots with one cause. There can be two real ones: a click just
// after a tick of holding has that tick's stamp, and at a low tick rate the weapon is ready again. Those
// happen in different ticks. The server may take back the later, but a shot that it has moved to a later
// tick is one shot.
type showings struct {
	shown, real int
	tick        int64 // of the last one shown
}

func (s *showings) add(e hindcast.Occurrence[rules.Shot]) {
	if e.Status == hindcast.StatusRetracted {
		if s.real < 2 || e.Tick != s.tick {
			s.real--
		}
		return
	}
	count(&s.real, s.shown == 0 || e.Tick != s.tick)
	s.shown++
	s.tick = e.Tick
}

func (s *showings) duplicates() int { return max(s.shown-max(s.real, 1), 0) }

// repeatedShot takes a shot or its retraction, and returns how many more that makes shown twice.
func (s *screen) repeatedShot(e hindcast.Occurrence[rules.Shot]) int {
	name := cause{e.Value.Who, e.Value.Weapon, e.Value.Stamp, e.Value.Pellet}
	before, _ := s.shots.swap(name, showings{})
	after := before
	after.add(e)
	s.shots.swap(name, after)
	return after.duplicates() - before.duplicates()
}

// repeated counts a frame's events that have been delivered before: shots and explosions by their
// cause, and the rest by their key.
func (s *screen) repeated(v *hindcast.View) (n int) {
	a := s.arena
	for e := range a.Shots.All(v) {
		n += s.repeatedShot(e)
	}
	for e := range a.Shots.Verdicts(v) {
		if e.Status == hindcast.StatusRetracted {
			n += s.repeatedShot(e)
		}
	}
	for e := range a.Explosions.All(v) {
		at, shown := s.explosions.swap(cause{who: e.Value.Who, weapon: e.Value.Weapon, stamp: e.Value.Stamp}, e.Value.At)
		count(&n, shown && at.Dist(e.Value.At) < sameBlast)
	}
	for _, cues := range a.Cues {
		n += repeatedKeys(s, v, cues)
	}
	return n + repeatedKeys(s, v, a.Hits) + repeatedKeys(s, v, a.Kills)
}

func repeatedKeys[T any](s *screen, v *hindcast.View, event *hindcast.Event[T]) (n int) {
	for e := range event.All(v) {
		_, shown := s.keys.swap(e.Key, struct{}{})
		count(&n, shown)
	}
	return n
}

// recent is a map that forgets an entry at the second call of age after it was set.
type recent[K comparable, V any] struct{ young, old map[K]V }

func (r *recent[K, V]) age() {
	r.young, r.old = r.old, r.young
	if r.young == nil {
		r.young = map[K]V{}
	}
	clear(r.young)
}

// swap sets a key's value, and returns the one that it had.
func (r *recent[K, V]) swap(key K, value V) (was V, had bool) {
	was, had = r.young[key]
	if !had {
		was, had = r.old[key]
	}
	r.young[key] = value
	return was, had
}
