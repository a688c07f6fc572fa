package drawn

import (
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Note is an event.
type Note struct {
	Number uint32
	Text   string `net:"max=280"`
}

// A Letter is a message or a request.
type Letter struct {
	Number uint32
	Text   string `net:"max=6000"`
}

// A Sign changes in each tick that emits or sends, and so tells whether that tick's state has come.
type Sign struct{ Version uint16 }

// noteBytes is at least what an event or a message takes beside its text.
const noteBytes = 16

// streams are all that the server emits and sends.
type streams struct {
	class
	match *match
	dice  dice
	all   []*stream
	signs *hindcast.Kind[Sign]
	sign  *entry
	score *hindcast.Singleton[Sign]
}

// A stream is one type of event or message.
type stream struct {
	name     string
	reliable bool
	rate     float64 // a second
	size     int     // of the longest text
	floodAt  int64   // a tick at which it is sent until it is refused
	// send reports whether the item was accepted.
	send func(t *hindcast.Tick, to hindcast.Audience, number uint32, text string) bool
	// receive gives each item that is new in a frame, with the view in which its state must be.
	receive func(p *player, v *hindcast.View, got func(number uint32, text string, state *hindcast.View))

	items []item
	next  [maxPlayers]int // the first item that has not been accounted for
}

// An item is an event or a message that was accepted.
type item struct {
	tick    int64
	size    int
	sign    uint16
	source  *entry // whose witnesses are its audience, if any
	to, got [maxPlayers]bool
}

func newStreams(m *match, d dice) feature {
	s := &streams{match: m, dice: d, class: class{name: "Sign", bytes: 8, priority: 1},
		signs: hindcast.NewKind[Sign](m.game), score: hindcast.NewSingleton(m.game, Sign{})}
	// Reliable data must all arrive in the end, so much of it would make a seed slow.
	reliable := min(m.bytes(0.15), 0.6*float64(m.budget))
	s.add(eventStream(m, "spark"), m.bytes(pick(d, 0, 0.05, 0.3, 1)), pick(d, 0, 20, 280))
	s.add(eventStream(m, "notice", pick(d, hindcast.Reliable, hindcast.ConfirmedOnly)), reliable*pick(d, 0, 0.2, 1), pick(d, 0, 20, 280))
	s.add(messageStream(m), reliable*pick(d, 0, 0.2, 1), pick(d, 0, 100, 2000, maxText))
	if m.budget > 100_000 && d.oneIn(5) {
		flood := pick(d, s.all[1:]...)
		flood.floodAt = m.startTick + m.ticks(d.upTo(stormFor))
		m.note("a flood of %ss at tick %d", flood.name, flood.floodAt)
	}
	m.game.OnStart(func(t *hindcast.Tick) {
		s.sign = m.ledger.add(&s.class, s.signs.Spawn(t, Sign{}), nil, 0, geom.Vec2{})
	})
	m.game.ServerStep(s.step)
	return s
}

func (s *streams) add(st *stream, bytesPerSecond float64, size int) {
	st.size = size
	st.rate = min(bytesPerSecond/float64(noteBytes+size/2), 2000)
	s.all = append(s.all, st)
	s.match.note("%.1f %ss a second, of up to %d bytes", st.rate, st.name, size)
}

func eventStream(m *match, name string, options ...hindcast.EventOption) *stream {
	event := hindcast.NewEvent[Note](m.game, options...)
	return &stream{name: name, reliable: len(options) > 0,
		send: func(t *hindcast.Tick, to hindcast.Audience, number uint32, text string) bool {
			return event.EmitTo(t, to, Note{number, text}) != 0
		},
		receive: func(_ *player, v *hindcast.View, got func(uint32, string, *hindcast.View)) {
			for e := range event.All(v) {
				got(e.Value.Number, e.Value.Text, v)
			}
		}}
}

func messageStream(m *match) *stream {
	message := hindcast.NewMessage[Letter](m.game)
	return &stream{name: "message", reliable: true,
		send: func(t *hindcast.Tick, to hindcast.Audience, number uint32, text string) bool {
			err := message.Send(t, to, Letter{number, text})
			if !m.holds(loud, err == nil || errors.Is(err, hindcast.ErrQueueFull)) {
				m.fail(loud, "a message was refused with %v", err)
			}
			return err == nil
		},
		receive: func(p *player, v *hindcast.View, got func(uint32, string, *hindcast.View)) {
			for letter := range message.All(v) {
				got(letter.Number, letter.Text, p.newest()) // messages need not wait for render time
			}
		}}
}

func (s *streams) step(t *hindcast.Tick) {
	m := s.match
	if m.flaw == quiet {
		s.send(t, s.all[0], 280)
	}
	if !m.playing(t.Now()) {
		return
	}
	sent := false
	for _, st := range s.all {
		for range s.dice.times(st.rate * t.Dt()) {
			s.send(t, st, s.dice.IntN(st.size+1))
			sent = true
		}
		if t.Now() == st.floodAt {
			s.flood(t, st)
			sent = true
		}
	}
	if sent {
		s.signs.Edit(t, s.sign.id, func(v *Sign) { v.Version++ })
		s.score.Edit(t, func(v *Sign) { v.Version++ })
		s.sign.change(t.Now(), geom.Vec2{})
	}
}

// flood sends more than a player's queue holds.
func (s *streams) flood(t *hindcast.Tick, st *stream) {
	const floodBytes = 1_500_000
	size := 280
	if st.name == "message" {
		size = maxText
	}
	for range floodBytes / size {
		s.send(t, st, size)
	}
}

func (s *streams) send(t *hindcast.Tick, st *stream, size int) {
	m := s.match
	it := item{tick: t.Now(), size: size, sign: uint16(len(s.sign.changes))}
	if m.flaw == afterState {
		it.sign += 100
	}
	audience := s.address(&it, st)
	number := uint32(len(st.items))
	lost := (m.flaw == delivered || m.flaw == notShed) && number%4 == 3
	if !lost && !st.send(t, audience, number, text(mix(uint64(number), 0), size)) {
		s.refused(st, it)
		return
	}
	st.items = append(st.items, it)
	for _, p := range m.players {
		if it.to[p.index] {
			p.demand(it.bytes())
		}
		if it.to[p.index] && st.reliable {
			p.reliable += it.bytes()
		}
	}
}

func (it item) bytes() float64 { return float64(noteBytes + it.size) }

// refused checks that every recipient had much waiting.
func (s *streams) refused(st *stream, it item) {
	const queueBytes = 500_000
	for _, p := range s.match.players {
		if st.reliable && it.to[p.index] && !p.gone() && !s.match.holds(delivered, p.reliable > queueBytes) {
			s.match.fail(delivered, "a %s was refused with %.0f bytes waiting for %s", st.name, p.reliable, p.name)
		}
	}
}

// address draws an item's audience.
func (s *streams) address(it *item, st *stream) hindcast.Audience {
	m, d := s.match, s.dice
	audience := hindcast.Everyone
	one := m.anyone(d)
	reaches := func(*player) bool { return true }
	private := false
	switch way := d.IntN(8); {
	case way == 0 && one != nil:
		audience = hindcast.Only(one.who)
		reaches = func(p *player) bool { return p == one }
		private = true
	case way == 1 && one != nil:
		audience = hindcast.Members(one.group)
		reaches = func(p *player) bool { return p.group == one.group }
	case way == 2 && !st.reliable:
		if e := pick(d, m.ledger.entries...); e.removed == 0 && e.serial&thrown == 0 {
			it.source = e
			audience = hindcast.Witnesses(e.id)
		}
	}
	for _, p := range m.players {
		eye, trusted := p.eye()
		overhears := st.name != "message" && (trusted || !private) && reaches(eye)
		it.to[p.index] = p.seated() && (reaches(p) || overhears)
	}
	return audience
}

func (s *streams) frame(p *player, v *hindcast.View) {
	m := s.match
	for _, st := range s.all {
		st.receive(p, v, func(number uint32, text string, state *hindcast.View) { s.receive(p, st, int(number), text, state) })
		if !st.reliable {
			s.expire(p, st)
		}
	}
	if !p.auditing {
		return
	}
	for id, sign := range s.signs.All(p.newest()) {
		m.ledger.holds(p, id, int(sign.Version))
	}
	for id := range s.signs.All(v) {
		m.ledger.draws(p, id)
	}
}

func (s *streams) receive(p *player, st *stream, number int, got string, state *hindcast.View) {
	m := s.match
	m.digest = mix(m.digest, uint64(number))
	if !m.holds(truthful, number < len(st.items) && got == text(mix(uint64(number), 0), st.items[number].size)) {
		m.fail(truthful, "%s was given a %s %d that was never sent", p.name, st.name, number)
		return
	}
	it := &st.items[number]
	witness := it.source == nil || it.source.sights[p.index].had(it.tick, it.tick, anyAccess)
	if !m.holds(secret, it.to[p.index] && witness) {
		m.fail(secret, "%s was given %s %d of tick %d, which was for others; its source is %v", p.name, st.name, number, it.tick, it.source)
		return
	}
	if !m.holds(once, !it.got[p.index]) {
		m.fail(once, "%s was given %s %d again", p.name, st.name, number)
		return
	}
	it.got[p.index] = true
	if sign, _ := s.signs.Get(state, s.sign.id); p.easySince(it.tick) && !m.holds(afterState, sign.Version >= it.sign) {
		m.fail(afterState, "%s was given %s %d of tick %d with the sign at %d, not %d", p.name, st.name, number, it.tick, sign.Version, it.sign)
	}
	if !st.reliable {
		return
	}
	p.reliable -= it.bytes()
	if due := st.due(p); !m.holds(delivered, due > number) {
		m.fail(delivered, "%s was given %s %d of tick %d before %d of tick %d", p.name, st.name, number, it.tick, due, st.items[due].tick)
	}
}

// due is the first item that a player is owed, or else the count of all.
func (st *stream) due(p *player) int {
	next := &st.next[p.index]
	for *next < len(st.items) && (st.items[*next].got[p.index] || !st.items[*next].to[p.index]) {
		*next++
	}
	return *next
}

// expire gives up on unreliable events, which only loss or a short budget may drop.
func (s *streams) expire(p *player, st *stream) {
	m := s.match
	expired := m.tick - m.ticks(1500*time.Millisecond)
	for next := &st.next[p.index]; *next < len(st.items) && st.items[*next].tick < expired; *next++ {
		it := st.items[*next]
		if it.to[p.index] && it.source == nil && p.easySince(it.tick) && !m.holds(notShed, it.got[p.index]) {
			m.fail(notShed, "%s was never given %s %d of tick %d", p.name, st.name, *next, it.tick)
		}
	}
}

func (s *streams) owed(p *player) string {
	for _, st := range s.all[1:] {
		if due := st.due(p); due < len(st.items) {
			return fmt.Sprintf("lacks %s %d of %d, from tick %d", st.name, due, len(st.items), st.items[due].tick)
		}
	}
	if score := s.score.Get(p.View()); int(score.Version) != len(s.sign.changes)-1 {
		return fmt.Sprintf("has the singleton at %d of %d", score.Version, len(s.sign.changes)-1)
	}
	return ""
}
