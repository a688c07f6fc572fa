package drawn

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	foggedViews check = "9: no view for a player holds what was hidden from them"
	trueSees    check = "9: the rules are told truly what a player sees"
)

// sights gives players further centres and each other's interest, and asks the rules what they see.
type sights struct {
	match            *match
	dice             dice
	centres, viewing float64 // changes a second
}

// An outlook is where a player sees from.
type outlook struct {
	centres []*entry
	viewed  *player
	private bool
	// eyeSince is the last tick at which the end of their chain changed.
	eyeSince int64
}

func newSights(m *match, d dice) feature {
	s := &sights{match: m, dice: d, centres: pick(d, 0, 0, 0.5, 5), viewing: pick(d, 0, 0, 0, 0.5, 3)}
	m.note("centres change %v times a second, and spectators %v times", s.centres, s.viewing)
	m.game.OnLeave(func(*hindcast.Tick, hindcast.Leave) {
		s.rearrange(func() {
			for _, p := range m.players {
				if p.viewed != nil && !p.viewed.seated() {
					p.viewed = nil
				}
			}
		})
	})
	m.game.ServerStep(s.step)
	return s
}

// eye is the player whose interest this one has, and whether with what is private to them.
func (p *player) eye() (eye *player, private bool) {
	eye, private = p, true
	for ; eye.viewed != nil; eye = eye.viewed {
		private = private && eye.private
	}
	return eye, private
}

// foci are the points that a player sees from.
func (p *player) foci() []geom.Vec2 {
	eye, _ := p.eye()
	foci := []geom.Vec2{p.match.bodies.of[eye.index].entry.pos}
	for _, e := range eye.centres {
		if e.removed == 0 {
			foci = append(foci, e.pos)
		}
	}
	return foci
}

// rearrange makes a change to who views as whom, and enters it for everyone whose chain it alters.
func (s *sights) rearrange(change func()) {
	m := s.match
	var eyes [maxPlayers]*player
	var private [maxPlayers]bool
	for i, p := range m.players {
		eyes[i], private[i] = p.eye()
	}
	change()
	for i, p := range m.players {
		if eye, now := p.eye(); eye != eyes[i] || now != private[i] {
			p.regrouped = m.tick
			p.eyeSince = m.tick
			p.demand(m.ledger.bytesInSight(p))
		}
	}
}

func (s *sights) step(t *hindcast.Tick) {
	m, d := s.match, s.dice
	p := m.anyone(d)
	if p == nil || !m.playing(t.Now()) {
		return
	}
	if d.times(s.centres*t.Dt()) > 0 {
		s.seeFrom(t, p)
	}
	if d.times(s.viewing*t.Dt()) > 0 {
		s.viewAs(t, p, m.anyone(d))
	}
	if !t.IsDropped(p.who) {
		s.ask(t, p, pick(d, m.ledger.entries...))
		if d.times(3*t.Dt()) > 0 {
			s.look(t, p)
		}
	}
}

func (s *sights) seeFrom(t *hindcast.Tick, p *player) {
	var ids []hindcast.ID
	p.centres = nil
	for range s.dice.IntN(5) {
		// Only crowds have serials. What is thrown moves on after the books have closed.
		if e := pick(s.dice, s.match.ledger.entries...); e.serial != 0 && e.serial&thrown == 0 {
			p.centres = append(p.centres, e)
			ids = append(ids, e.id)
		}
	}
	t.SeeFrom(p.who, ids...)
}

func (s *sights) viewAs(t *hindcast.Tick, p, viewed *player) {
	for link := viewed; link != nil; link = link.viewed {
		if link == p {
			viewed = nil
		}
	}
	var options []hindcast.ViewOption
	if s.dice.oneIn(2) {
		options = append(options, hindcast.WithPrivate)
	}
	s.rearrange(func() {
		p.viewed = viewed
		p.private = len(options) > 0
	})
	t.ViewAs(p.who, viewed.id(), options...)
	s.match.note("%s views as player %d, private %t", p.name, viewed.id(), p.private)
}

// ask checks an answer, which is as of the player's last snapshot.
func (s *sights) ask(t *hindcast.Tick, p *player, e *entry) {
	m := s.match
	since := m.tick - m.ticks(time.Second/2) - 1
	if e.removed != 0 || e.changes[0] >= since || e.given >= since || p.steadyFrom() >= since {
		return
	}
	sight := &e.sights[p.index]
	sees := t.Sees(p.who, e.id) != (m.flaw == trueSees)
	must := sight.access&owes != 0 && sight.owedAt < since
	if !m.holds(trueSees, sees && sight.had(since, m.tick, anyAccess) || !sees && !must) {
		m.fail(trueSees, "Sees is %t for %s and %v; their access was %v", sees, p.name, e, sight.periods)
	}
}

// look checks the view of a moment that the client did not name, which the server can only estimate.
func (s *sights) look(t *hindcast.Tick, p *player) {
	m := s.match
	seen := t.Seen(t.MomentOf(p.who))
	if m.flaw == foggedViews {
		seen = t.Past(0)
	}
	var targets []target
	for _, c := range m.crowds.all {
		targets = c.sketch(seen, targets)
	}
	for _, target := range slices.DeleteFunc(targets, func(t target) bool { return t.own }) {
		e := m.ledger.byID[target.id]
		if e == nil || e.serial&thrown != 0 || e.shared {
			continue // it is drawn from its muzzle or by a prediction, where the books do not follow it
		}
		from, to := e.lasted(int(target.version), m.tick)
		if sight := &e.sights[p.index]; !m.holds(foggedViews, sight.had(from, to, anyAccess)) {
			m.fail(foggedViews, "%s's view has %v as it was from tick %d to %d; their access was %v", p.name, e, from, to, sight.periods)
		}
	}
}

func (s *sights) frame(p *player, v *hindcast.View) {
	m := s.match
	if p.eyeSince == 0 || !p.easySince(p.eyeSince) || m.tick < p.eyeSince+m.ticks(time.Second+p.allow(0)) {
		return
	}
	if !m.holds(truthful, v.ViewingAs() == p.viewingAs()) {
		m.fail(truthful, "%s's screen says that they view as %d, and not %d", p.name, v.ViewingAs(), p.viewingAs())
	}
}

func (p *player) viewingAs() hindcast.PlayerID {
	if eye, _ := p.eye(); eye != p {
		return eye.who
	}
	return 0
}

func (s *sights) owed(p *player) string {
	if p.View().ViewingAs() != p.viewingAs() {
		return "has not been told whom they view as"
	}
	return ""
}
