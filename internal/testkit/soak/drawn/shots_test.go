package drawn

import (
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
)

// A Shot is a predicted event.
type Shot struct {
	By    hindcast.PlayerID
	Press uint32
}

// shots are the presses: what they were aimed at, and what they emit and spawn.
type shots struct {
	match         *match
	dice          dice
	event         *hindcast.Event[Shot]
	fires, throws float64 // a second
	of            [maxPlayers]shooter
	racers        func(v *hindcast.View, to []target) []target // sketches them, if they are targets
}

// A shooter is one player's books.
type shooter struct {
	clicks       map[instant][][]target // copies of the frames that were clicked on
	pressed, ran int
	fired, heard int // their own shots, made and shown
	keys         map[hindcast.EventKey]bool
	others       map[Shot]bool
}

// An instant names a frame.
type instant struct{ own, render float64 }

var hashSeed = maphash.MakeSeed()

// A target is one entity in a view, with a hash of all its bits unless it is the player's own.
type target struct {
	id      hindcast.ID
	own     bool
	version uint16
	hash    uint64
}

func targetOf[T comparable](id hindcast.ID, version uint16, v T, own bool) target {
	if own {
		return target{id: id, own: true}
	}
	return target{id: id, version: version, hash: maphash.Comparable(hashSeed, v)}
}

func newShots(m *match, d dice) feature {
	s := &shots{match: m, dice: d, event: hindcast.NewEvent[Shot](m.game), fires: pick(d, 1.0, 2, 4), throws: pick(d, 0, 0.5, 4)}
	for i := range s.of {
		s.of[i] = shooter{clicks: map[instant][][]target{}, keys: map[hindcast.EventKey]bool{}, others: map[Shot]bool{}}
	}
	m.shots = s
	thrown := pick(d, m.crowds.all...)
	m.note("%v shots and %v throws a second", s.fires, s.throws)
	m.bodies.kind.Step(func(t *hindcast.Tick, _ *Body) {
		in := m.bodies.input.Of(t)
		for click := range in.Fire.Presses() {
			s.event.Emit(t, Shot{t.Who(), t.Rand().Uint32()})
			s.count(t)
			if onServer(t) {
				s.judge(m.player(t.Who()), t.Seen(click))
			}
		}
		for range in.Throw.Presses() {
			thrown.throw(t)
			s.count(t)
		}
	})
	return s
}

func (s *shots) count(t *hindcast.Tick) {
	m := s.match
	if !onServer(t) {
		return
	}
	p := m.player(t.Who())
	book := &s.of[p.index]
	book.ran++
	if !m.holds(once, book.ran <= book.pressed) {
		m.fail(once, "the server ran %d of %s's %d presses", book.ran, p.name, book.pressed)
	}
}

// sketch copies all that a player could aim at.
func (s *shots) sketch(v *hindcast.View) []target {
	var targets []target
	bodies := s.match.bodies.kind
	for id, b := range bodies.All(v) {
		targets = append(targets, targetOf(id, b.Version, b, bodies.Owner(v, id) == v.Me()))
	}
	for _, c := range s.match.crowds.all {
		targets = c.sketch(v, targets)
	}
	if s.racers != nil {
		targets = s.racers(v, targets)
	}
	return targets
}

func (s *shots) judge(p *player, seen *hindcast.View) {
	m := s.match
	judged := s.sketch(seen) // before Clamped is asked, as that covers the kinds that have been read
	// The view is a round trip old, and up to two snapshots, two frames and two bundles more.
	depth := p.link.rtt + 2*p.interval() + 2*time.Second/time.Duration(p.frameRate) + 200*ms
	eased := slices.ContainsFunc(judged, func(t target) bool {
		e := m.ledger.byID[t.id]
		return m.tick <= m.easesUntil[t.id] || e != nil && e.switchesAt > 0
	})
	// One that has just switched timelines has the view Clamped even if it turns out not to be in it.
	eased = eased || slices.ContainsFunc(m.ledger.entries, func(e *entry) bool { return e.sights[p.index].resentBy > m.tick })
	// The server repeats a prediction with the groups that the player has now.
	eased = eased || p.regrouped >= m.tick-m.ticks(depth)
	if p.easySince(m.tick-m.ticks(time.Second)) && depth < m.maxRewind && !eased && !m.holds(unclamped, !seen.Clamped()) {
		m.fail(unclamped, "%s's shot was clamped at an age of %v", p.name, seen.Age())
	}
	if seen.Clamped() && m.flaw != seenHit {
		return
	}
	frames := s.of[p.index].clicks[instant{seen.Now(), seen.RenderTime()}]
	name := seenHit
	if s.racers != nil {
		name = seenRacers
	}
	if m.holds(name, slices.ContainsFunc(frames, func(drawn []target) bool { return len(differences(drawn, judged)) == 0 })) {
		return
	}
	if len(frames) == 0 {
		m.fail(name, "%s never clicked at render time %v", p.name, seen.RenderTime())
		return
	}
	wrong := differences(frames[0], judged)
	other := func(t target) bool { return t.id != wrong[0].id }
	m.fail(name, "%s at %.3f and render time %.3f drew %d otherwise than judged, such as %v for %v: %v", p.name, seen.Now(), seen.RenderTime(),
		len(wrong), slices.DeleteFunc(slices.Clone(frames[0]), other), slices.DeleteFunc(judged, other), m.ledger.byID[wrong[0].id])
}

// differences are the targets that are not alike in a frame and in its rewind. What the player drew as
// their own was a prediction, which the server may not have shared.
func differences(drawn, judged []target) []target {
	if slices.Equal(drawn, judged) {
		return nil
	}
	var wrong []target
	for _, t := range drawn {
		if !t.own && !slices.Contains(judged, t) {
			wrong = append(wrong, t)
		}
	}
	for _, t := range judged {
		if !t.own && !slices.ContainsFunc(drawn, func(d target) bool { return d.id == t.id }) {
			wrong = append(wrong, t)
		}
	}
	return wrong
}

func (s *shots) frame(p *player, v *hindcast.View) {
	s.hear(p, v)
	book := &s.of[p.index]
	if !s.match.bodies.of[p.index].drawn {
		return
	}
	if p.wants(s.dice, s.fires) > 0 {
		at := instant{v.Now(), v.RenderTime()}
		book.clicks[at] = append(book.clicks[at], s.sketch(v))
		book.pressed++
		book.fired++
		s.match.bodies.input.Report(p.Client, p.Now(), func(in *Input) { in.Fire.Tap() })
	}
	if p.wants(s.dice, s.throws) > 0 {
		if s.match.flaw != once {
			book.pressed++
		}
		s.match.bodies.input.Report(p.Client, p.Now(), func(in *Input) { in.Throw.Tap() })
	}
}

func (s *shots) hear(p *player, v *hindcast.View) {
	m := s.match
	book := &s.of[p.index]
	for e := range s.event.All(v) {
		if e.Value.By == p.who {
			book.heard++
		}
		if !m.holds(once, !book.keys[e.Key] && !book.others[e.Value] && book.heard <= book.fired) {
			m.fail(once, "%s, who fired %d shots and has heard %d of them, was given %+v again", p.name, book.fired, book.heard, e)
		}
		book.keys[e.Key] = true
		book.others[e.Value] = true
	}
}

// owed counts presses. Nothing but a long silence drops one.
func (s *shots) owed(p *player) string {
	book := &s.of[p.index]
	if book.ran < book.pressed && p.drops == 0 && !p.mayTimeOut() && p.interrupted < time.Second {
		return fmt.Sprintf("has had %d of %d presses run", book.ran, book.pressed)
	}
	return ""
}
