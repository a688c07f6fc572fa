package record

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// A clip goes to a player, so this file decides what they learn. It builds each frame from nothing and adds only
// what is allowed: whatever a Frame may hold besides, it leaves empty.

var errClipTooLarge = fmt.Errorf("%w: a killcam was not sent, as one tick of it is over %d MB", sim.ErrOverload, transfer.MaxBytes>>20)

// Cut implements match.Camera. A clip that is too large for a transfer is shortened.
func (r *Reel) Cut(clip *sim.Clip, who state.Player) []byte {
	w := r.world
	earliest, to := r.stretch(who)
	for ticks := min(clip.Ticks, int64(len(r.takes))-1); ; ticks /= 2 {
		from := min(max(w.Now-ticks, earliest), to)
		c := cutter{Reel: r, who: who, from: from, to: to, ledger: make(ledger, len(w.Game.Kinds))}
		c.findSight()
		c.findSubjects(clip.Reveal)
		if data := c.write(); data != nil {
			return data
		}
		if ticks == 0 {
			r.sim.Mistake(errClipTooLarge)
			return nil
		}
	}
}

// stretch returns the ticks that a player's clip may span. It has one map only. If that has changed in this very
// tick, as when a round ends, the clip is of the old one.
func (r *Reel) stretch(who state.Player) (from, to int64) {
	now, joined := r.world.Now, r.sights[who].joined
	if r.mapTick == now && joined < now {
		return max(r.lastMapTick, joined), now - 1
	}
	return max(r.mapTick, joined), now
}

// A cutter makes one clip for one player.
type cutter struct {
	*Reel
	who       state.Player
	from, to  int64
	snapshots []int64 // the ticks of the player's
	viewers   []state.Seat
	stays     map[state.ID][]stay
	subjects  []*subject
	revealed  map[state.ID]*subject
	// cast are the players whose screens can be drawn as they were: the recipient, and the owners of what is revealed.
	cast   []state.Player
	ledger ledger
	rows   [3][]int64
}

// A subject is an entity that the clip may show.
type subject struct {
	*life
	versions []version
	stays    []stay
	revealed []bool // by tick, from the clip's first
	entry    *entry // while it is shown
}

// at returns the subject as it was after a tick of the clip, or nil.
func (s *subject) at(tick int64) *version {
	if tick < s.spawned || tick >= s.died {
		return nil
	}
	i, exact := slices.BinarySearchFunc(s.versions, tick, func(v version, tick int64) int { return cmp.Compare(v.from, tick) })
	if !exact {
		i--
	}
	return &s.versions[i]
}

func (s *subject) sentAt(tick int64) bool {
	return slices.ContainsFunc(s.stays, func(stay stay) bool { return stay.since <= tick && tick < stay.until })
}

// still reports whether nothing of the subject's own changes after a tick.
func (s *subject) still(tick int64) bool {
	changes := func(stay stay) bool { return stay.since > tick || stay.until != state.Never }
	return s.last.tick <= tick && s.revealed == nil && !slices.ContainsFunc(s.stays, changes)
}

// findSight finds what the player was sent, and starts the clip with one of their snapshots.
func (c *cutter) findSight() {
	c.stays = map[state.ID][]stay{}
	for id, since := range c.sights[c.who].since {
		c.stays[id] = []stay{{since: since, until: state.Never}}
	}
	for tick := c.from; tick <= c.world.Now; tick++ {
		t := c.take(tick)
		if tick <= c.to && slices.Contains(t.selected, c.who) {
			c.snapshots = append(c.snapshots, tick)
		}
		for _, stay := range t.ended {
			if stay.who == c.who {
				c.stays[stay.id] = append(c.stays[stay.id], stay)
			}
		}
	}
	if len(c.snapshots) > 0 {
		c.from = c.snapshots[0]
	}
	for tick := c.from; tick <= c.to; tick++ {
		seats := c.take(tick).frame.Seats
		c.viewers = append(c.viewers, seats[placeOfSeat(seats, c.who)].viewer(seats))
	}
}

func (c *cutter) viewer(tick int64) *state.Seat { return &c.viewers[tick-c.from] }

func (c *cutter) findSubjects(reveal []state.ID) {
	c.revealed = map[state.ID]*subject{}
	c.cast = []state.Player{c.who}
	for _, id := range reveal {
		for tick := c.from; tick <= c.to; tick++ {
			if v := c.reveal(id, tick, state.MaxParents); v != nil && !slices.Contains(c.cast, v.standing.Owner) {
				c.cast = append(c.cast, v.standing.Owner)
			}
		}
	}
	c.eachLife(c.from, func(l *life) {
		if s := c.revealed[l.id]; s != nil && s.life == l {
			c.subjects = append(c.subjects, s)
		} else if !state.MayHide(l.kind) || l.standing.Owner == c.who || c.stays[l.id] != nil {
			c.subjects = append(c.subjects, c.newSubject(l))
		}
	})
}

func (c *cutter) newSubject(l *life) *subject {
	return &subject{life: l, versions: c.versions(l, c.from), stays: c.stays[l.id]}
}

// reveal shows an entity at a tick, and all that it is then attached to, without which it cannot be placed.
func (c *cutter) reveal(id state.ID, tick int64, parents int) *version {
	s, known := c.revealed[id]
	if !known {
		c.eachLife(c.from, func(l *life) {
			if l.id == id {
				s = c.newSubject(l)
				s.revealed = make([]bool, len(c.viewers))
			}
		})
		c.revealed[id] = s
	}
	if s == nil || s.at(tick) == nil {
		return nil
	}
	s.revealed[tick-c.from] = true
	if parent := state.ParentIn(s.kind.Layout, s.at(tick).row); parent != 0 && parents > 0 {
		c.reveal(parent.ID(), tick, parents-1)
	}
	return s.at(tick)
}

// sent returns the ticks of the player's snapshots on either side of one, if they had an entity. Either is
// otherwise -1.
func (c *cutter) sent(s *subject, tick int64) (last, next int64) {
	i, _ := slices.BinarySearch(c.snapshots, tick+1)
	if i == 0 || !s.sentAt(tick) || s.at(c.snapshots[i-1]) == nil || c.viewer(tick).Presence != state.Connected {
		return -1, -1
	}
	last = c.snapshots[i-1]
	if i == len(c.snapshots) || !s.sentAt(c.snapshots[i]) || s.at(c.snapshots[i]) == nil || c.snapshots[i]-last > c.world.Rate.Ticks(state.MaxGap) {
		return last, -1
	}
	return last, c.snapshots[i]
}

// shown returns what the player may know of an entity at a tick, until the next call. The row is nil for nothing.
func (c *cutter) shown(s *subject, tick int64) (Standing, []int64) {
	v := s.at(tick)
	if v == nil {
		return Standing{}, nil
	}
	if !state.MayHide(s.kind) || v.standing.Owner == c.who {
		return c.mask(0, s, v, c.audience(s, tick))
	}
	last, next := c.sent(s, tick)
	revealed := s.revealed != nil && s.revealed[tick-c.from]
	switch {
	case revealed && last >= 0:
		return c.withPrivate(s, v, last, min(c.audience(s, last), c.audience(s, tick)))
	case revealed:
		return c.mask(0, s, v, schema.Everyone)
	case last < 0:
		return Standing{}, nil
	}
	// Between two snapshots it may have been in the fog, so its true path there stays a secret.
	audience := c.audience(s, last)
	standing, row := c.mask(0, s, s.at(last), audience)
	if tick > last && next >= 0 && !s.kind.Latest && c.audience(s, next) == audience {
		_, after := c.mask(1, s, s.at(next), audience)
		row = c.between(s.kind.Layout, view.Span{At: history.Sample{Tick: last, Row: row}, After: history.Sample{Tick: next, Row: after}}, tick)
	}
	return standing, row
}

// withPrivate returns a version's public fields, with the others that the player was sent in a snapshot. Its lists
// are the version's own, private fields included, so the audience must be one that the player is still in.
func (c *cutter) withPrivate(s *subject, v *version, snapshot int64, audience schema.Audience) (Standing, []int64) {
	sent, private := c.mask(1, s, s.at(snapshot), audience)
	standing, row := c.mask(0, s, v, schema.Everyone)
	for i := range row {
		if s.kind.Layout.Columns[i].Audience > schema.Everyone {
			row[i] = private[i]
		}
	}
	standing.withheld = sent.withheld
	return standing, row
}

func (c *cutter) audience(s *subject, tick int64) schema.Audience {
	standing := &s.at(tick).standing
	return c.viewer(tick).Audience(standing.Owner, standing.Group)
}

// mask returns as much of a version as an audience is sent, in one of the cutter's rows.
func (c *cutter) mask(scratch int, s *subject, v *version, audience schema.Audience) (Standing, []int64) {
	c.rows[scratch] = append(c.rows[scratch][:0], v.row...)
	view.Mask(c.rows[scratch], s.kind.Layout, audience)
	standing := v.standing
	standing.Group = 0
	standing.withheld = schema.Server - audience
	return standing, c.rows[scratch]
}

func (c *cutter) between(l *schema.Layout, span view.Span, tick int64) []int64 {
	row := reuse.Zeros(c.rows[2], l.Width())
	c.rows[2] = row
	view.Interpolate(row, &c.world.Settings, l, span, clock.At(tick))
	for i := range row {
		if l.Columns[i].Blend {
			row[i] >>= schema.FineBits
		}
	}
	return row
}

// show brings a subject's entry up to a tick.
func (c *cutter) show(f *Frame, s *subject) {
	standing, row := c.shown(s, f.Tick)
	if row == nil {
		if s.entry != nil && f.Tick != s.died {
			f.Hidden = append(f.Hidden, s.id)
		}
		if s.entry != nil {
			c.ledger.remove(s.entry)
		}
		s.entry = nil
		return
	}
	if s.entry == nil {
		s.entry = c.ledger.add(s.kind, s.id)
	}
	c.ledger.set(s.entry, standing, row, s.kind.Layout, c.world.Pages)
}

// addCast adds the seats of the cast, with no more of their input than how far behind their screens were.
func (c *cutter) addCast(f *Frame) {
	t := c.take(f.Tick)
	for i, seat := range t.frame.Seats {
		if !slices.Contains(c.cast, seat.ID) || !t.lags[i].known {
			continue
		}
		own := clock.At(f.Tick)
		at := input.ViewTime{Own: own, Render: own - t.lags[i].render, Newest: (own - t.lags[i].newest + clock.One/2).Tick()}
		f.Intents = append(f.Intents, Intent{Who: seat.ID, Command: input.Command{Tick: f.Tick, Row: make([]int64, c.world.Game.Input.Width()), ViewTime: at}})
	}
	f.Seats = []Seat{{ID: c.who}}
}

// addEvents adds those that reached the player. One says who caused it only if they are of the cast.
func (c *cutter) addEvents(f *Frame) {
	all := &c.take(f.Tick).frame
	for i, e := range all.Events {
		if f.Tick == c.from || !all.reached(i, c.viewer(f.Tick)) {
			continue
		}
		shown := state.Event{Type: e.Type, Row: e.Row, Tick: f.Tick, Shared: e.Shared, Predicted: e.Shared && e.Predicted}
		if e.Cause != 0 && slices.Contains(c.cast, e.Cause) {
			shown.Cause = e.Cause
			shown.Tick = max(e.Tick, c.from+1)
			shown.Flown = e.Flown
			shown.Predicted = e.Predicted
		}
		f.Events = append(f.Events, shown)
	}
}

// addTrails adds the start of each flight that is the player's own or revealed, or that cannot hide and was fired
// by something revealed.
func (c *cutter) addTrails(f *Frame) {
	t := c.take(f.Tick)
	for i, trail := range t.frame.Trails {
		named := func(id state.ID) bool { return c.revealed[id] != nil }
		if trail.Kind.Audience == schema.Server || trail.Owner != c.who && !named(trail.ID) && (state.MayHide(trail.Kind) || !named(t.shooters[i])) {
			continue
		}
		skipped := min(max(c.from-trail.Born, 0), int64(len(trail.Rows)))
		shown := Trail{Kind: trail.Kind, ID: trail.ID, Owner: trail.Owner, Born: trail.Born + skipped}
		for _, row := range trail.Rows[skipped:] {
			row = slices.Clone(row)
			view.Mask(row, trail.Kind.Layout, schema.Everyone)
			shown.Rows = append(shown.Rows, row)
		}
		f.Trails = append(f.Trails, shown)
	}
}

func sameAudiences(a, b *state.Seat) bool {
	eyeA, privateA := a.Eye()
	eyeB, privateB := b.Eye()
	return a.Presence == b.Presence && eyeA.ID == eyeB.ID && privateA == privateB && slices.Equal(eyeA.Groups, eyeB.Groups)
}

// frame returns the frame of a tick, and leaves its entities in the ledger.
func (c *cutter) frame(tick int64, subjects []*subject) *Frame {
	f := &Frame{Tick: tick, Role: sim.Dedicated, MapTick: c.from}
	for _, s := range subjects {
		c.show(f, s)
	}
	slices.Sort(f.Hidden) // the subjects' order follows the server's memory
	c.addCast(f)
	c.addEvents(f)
	c.addTrails(f)
	return f
}

// write returns the clip, or nil if it is too large.
func (c *cutter) write() []byte {
	w := c.world
	var out bytes.Buffer
	var code stored.Coder
	pack := func(h head) bool {
		err := c.packer.Pack(&out, Block{h, code.Data()})
		sound := err == nil && !code.Failed() && out.Len() <= transfer.MaxBytes
		code = stored.Writer(code.Data()[:0])
		return sound
	}
	header := Header{Settings: state.Settings{Rate: w.Rate, First: c.from}, clip: true}
	header.code(&code)
	sound := pack(head{typ: headerBlock})

	active := slices.DeleteFunc(slices.Clone(c.subjects), func(s *subject) bool { return s.still(c.from) })
	block, last := head{typ: keyBlock, first: c.from}, &nothing
	allUntil := c.from // a change of audience shows in what is at rest too, from the next snapshot
	for tick := c.from; tick <= c.to && sound; tick++ {
		if tick > c.from && !sameAudiences(c.viewer(tick-1), c.viewer(tick)) {
			i, _ := slices.BinarySearch(c.snapshots, tick)
			allUntil = append(slices.Clip(c.snapshots[i:]), tick)[0]
		}
		subjects := active
		if tick <= allUntil {
			subjects = c.subjects
		}
		f := c.frame(tick, subjects)
		f.code(coder{Coder: &code, version: Version, clip: true, ledger: c.ledger}, w.Game, last)
		last = f
		block.ticks++
		if len(code.Data()) >= fullBlockBytes || tick == c.to {
			sound = pack(block)
			block = head{typ: deltaBlock, first: tick + 1}
		}
	}
	if !sound || !pack(head{typ: endBlock, first: c.to + 1}) {
		return nil
	}
	return out.Bytes()
}

// OpenClip opens what Cut made for the same game. If that is damaged, each frame of it is an error.
func OpenClip(g *schema.Game, data []byte) *File {
	f := &File{from: bytes.NewReader(data), Header: Header{clip: true, Settings: state.Settings{Rate: clock.MinRate}}}
	f.broken = f.open()
	f.Game = g
	if f.broken == nil && f.version != Version {
		f.broken = fmt.Errorf("%w: it has format version %d", ErrDamaged, f.version)
	}
	if f.broken != nil {
		f.Last = f.Settings.First
	}
	return f
}
