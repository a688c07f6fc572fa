package drawn

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// A guest is one client of a hotel.
type guest struct {
	hotel                *hotel
	name, identity, room string
	rank                 Rank
	refusal              hindcast.Reason // that their papers earn, or zero
	local                bool            // they are in the host's process
	street               int             // whose address they share, or zero

	client   *hindcast.Client
	conn     *netsim.Conn
	link     link
	interval time.Duration // between frames
	due      time.Time

	stay, shown  *stay // their latest, and that of their last frame
	left, closed bool
	crowdedOut   bool // the hotel or their street had its most rooms when they last applied
	lastWords    *suite
	heard        []hindcast.Disconnect
	owed         hindcast.Disconnect // what they have yet to be told

	troubleEnds time.Time
	applied     time.Time
	unseated    time.Time // when they came, or were last playing
	orphaned    time.Time // when their server last exited
}

// arrive brings a guest. One in six is to be refused, and with tickets some come for a seat that their identity has.
func (h *hotel) arrive() {
	d := h.dice
	g := &guest{hotel: h, name: fmt.Sprint("guest ", len(h.guests)+1), room: pick(d, h.names...)}
	switch {
	case d.oneIn(6):
		g.refusal = h.drawRefusal()
	case h.issuer != nil && len(h.guests) > 0 && d.oneIn(5):
		if twin := pick(d, h.guests...); twin.refusal == 0 && !twin.local {
			g.identity, g.room, g.rank = twin.identity, twin.room, twin.rank
		}
	}
	if g.refusal == hindcast.ReasonNoRoom {
		g.room = pick(d, unstartable, unopenable)
	}
	config := h.papers(g)
	config.Reconnect = pick(d, 0, 0, 0, 0, -1, 2*time.Second)
	g.conn = h.network.Dial(h.now, netsim.Link{})
	h.town.house(g)
	g.setLink(anyLink(d))
	config.Endpoint = g.conn
	game := h.spoil(g, &config)
	h.enter(g, must(hindcast.NewClient(game, config)))
	h.note(g.name, "of", g.identity, "in street", g.street, "comes for", g.room, "on", g.link, "reconnect", config.Reconnect, "to meet", g.refusal)
}

// connect brings a guest in the host's own process.
func (h *hotel) connect(s *suite) {
	g := &guest{hotel: h, name: fmt.Sprint("host ", len(h.guests)+1), room: s.room, local: true}
	config := h.papers(g)
	config.Reconnect = -1
	client, err := s.server.Connect(config)
	h.check("door", err == nil || !s.ended.IsZero() || !s.shut.IsZero(), func() string { return fmt.Sprint(s, " is not joined: ", err) })
	if err == nil {
		h.note(g.name, "comes for", g.room)
		h.enter(g, client)
	}
}

func (h *hotel) enter(g *guest, client *hindcast.Client) {
	g.client, g.unseated = client, h.now
	g.interval = time.Second / pick[time.Duration](h.dice, 10, 15, 30)
	if h.rooms == nil {
		g.orphaned = h.now
	}
	h.guests = append(h.guests, g)
}

func (g *guest) isOneWith(other *guest) bool {
	return g == other || g.identity != "" && g.identity == other.identity
}

func (g *guest) hasTwin() bool {
	return slices.ContainsFunc(g.hotel.guests, func(other *guest) bool { return other != g && g.isOneWith(other) })
}

func (g *guest) setLink(l link) {
	if g.local {
		return
	}
	if g.link.congests() {
		g.trouble(0)
	}
	g.link = l
	g.conn.SetLink(must(netsim.Parse(l.String())))
}

// trouble allows for a mishap of some length, and for the timeouts and attempts that follow it.
func (g *guest) trouble(span time.Duration) {
	g.troubleEnds = latest(g.troubleEnds, g.hotel.now.Add(span+2*hotelTimeout))
	if g.hotel.rooms == nil { // the last words of their server may be on their way, and will not be repeated
		g.owed = hindcast.Disconnect{}
	}
}

func (g *guest) troubled() bool { return g.link.congests() || g.hotel.now.Before(g.troubleEnds) }

func (g *guest) mishap() {
	h, d := g.hotel, g.hotel.dice
	what, span := pick(d, "outage", "outage", "outage", "freeze", "address", "link", "leave", "leave"), d.upTo(pick(d, time.Second, 7*time.Second))
	if g.closed || g.local && what != "leave" {
		return
	}
	h.note(g.name, what, span)
	switch end := h.now.Add(span); what {
	case "outage":
		g.conn.Intercept(func(bool, []byte) int {
			if h.now.Before(end) {
				return 0
			}
			return 1
		})
		g.trouble(span)
	case "freeze":
		g.due = end
		g.trouble(span)
	case "address":
		g.conn.Rebind(true)
		h.town.house(g)
		g.trouble(0)
	case "link":
		g.setLink(anyLink(d))
	case "leave":
		g.left = true
		must(0, g.client.Close())
		g.update()
	}
}

// owe enters why a guest's seat or process has ended. Which of an identity's clients is told is not known.
func (g *guest) owe(why hindcast.Disconnect) {
	if g.hotel.flaw == "told" {
		why.Detail += "?"
	}
	if !g.closed && !g.hasTwin() && !slices.Contains(g.heard, why) {
		g.owed = why
	}
}

// loseServer forgives what a process that has exited may have been unable to say.
func (g *guest) loseServer() {
	if g.troubled() || g.link.loss > 0 || g.client.State() != hindcast.StatePlaying {
		g.owed = hindcast.Disconnect{}
	}
	g.orphaned = g.hotel.now
}

// waits reports whether a guest has yet to be seated, refused or told something.
func (g *guest) waits() bool {
	return g.owed.Reason != 0 || !g.closed && (g.client.State() != hindcast.StatePlaying || g.troubled() || g.stay == nil || g.stay.left)
}

// lacks names a series of the guest's seat that has not all arrived.
func (g *guest) lacks() string {
	st := g.stay
	if g.closed || st == nil || st.left {
		return ""
	}
	for lane, sent := range st.sent {
		series := [2]int{lane, 0}
		if lane < callLane {
			series[1] = st.suite.restores
		}
		if st.taken[series] != sent && !st.hasGaps(lane) {
			return fmt.Sprint(st, " has had ", st.taken[series], " of ", sent, " in lane ", lane)
		}
	}
	return ""
}

func (g *guest) update() {
	h := g.hotel
	g.due = h.now.Add(g.interval)
	v := g.client.Frame(h.now)
	if v.Me() != 0 {
		g.read(v)
	}
	if g.refusal != hindcast.ReasonWrongGame {
		g.readTransfers(v)
	}
	var why hindcast.Disconnect
	if errors.As(g.client.Err(), &why) {
		g.hear(why)
	}
	switch g.client.State() {
	case hindcast.StatePlaying:
		g.unseated, g.heard = h.now, nil
		g.act()
	case hindcast.StateClosed:
		g.closed = true
		gaveUp := []hindcast.Reason{hindcast.ReasonLeft, hindcast.ReasonTimeout, hindcast.ReasonNoAnswer, hindcast.ReasonRestarting,
			hindcast.ReasonDraining}
		if slices.Contains(gaveUp, why.Reason) {
			g.owed = hindcast.Disconnect{}
		}
	}
}

// hear checks a client's error, the first time that it has it.
func (g *guest) hear(why hindcast.Disconnect) {
	h := g.hotel
	if slices.Contains(g.heard, why) {
		return
	}
	h.note(g.name, "is", g.client.State(), "with", why)
	g.heard = append(g.heard, why)
	if why != g.owed {
		h.check("told", g.mayMeet(why), func() string { return fmt.Sprint(g.name, " is told ", why, ", and is owed ", g.owed) })
		return
	}
	g.owed = hindcast.Disconnect{}
	if s := g.stay.suite; why.Detail == s.String() && g.stay.dropped.IsZero() && !g.troubled() && g.orphaned.IsZero() && s.shut.IsZero() && s.drained.IsZero() {
		h.check("last words", g.lastWords == s, func() string { return fmt.Sprint(g.name, " missed the last message of ", s) })
	}
}

// read checks that all of a frame is of one match, in the guest's room.
func (g *guest) read(v *hindcast.View) {
	h, r := g.hotel, g.hotel.house
	plate := r.plate.Get(v).Number
	h.check("apart", plate != 0, func() string {
		return fmt.Sprint(g.name, " is shown no match")
	})
	if plate == 0 {
		return
	}
	s := h.suites[plate-1]
	st := s.stayOf(v.Me())
	mine := st != nil && s.room == g.room && g.isOneWith(st.guest)
	h.check("apart", mine, func() string { return fmt.Sprint(g.name, " is shown ", s, " as player ", v.Me()) })
	if !mine {
		return
	}
	st.shared = st.shared || g.hasTwin()
	if g.stay == nil || !st.left {
		g.stay = st
	}
	for id, l := range r.lodgers.All(v) {
		h.check("apart", l.Plate == s.number, func() string { return fmt.Sprint(st, " is shown ", id, l) })
	}
	for slip := range r.memos.All(v) {
		if slip.Last && slip.Plate == s.number {
			g.lastWords = s
		} else {
			st.take(memoLane, slip)
		}
	}
	for chime := range r.chimes.All(v) {
		st.take(chimeLane, chime.Value)
	}
	g.shown = st
}

// readTransfers goes by the seat that a download names, as it may come before the picture of its match.
func (g *guest) readTransfers(v *hindcast.View) {
	h := g.hotel
	for p := range h.house.parcels.All(v) {
		if !p.Done || p.Upload {
			continue
		}
		st := h.suites[p.Header.Plate-1].stayOf(p.Header.Who)
		mine := st != nil && g.isOneWith(st.guest)
		h.check("apart", mine, func() string { return fmt.Sprint(g.name, " is sent ", p.Header) })
		if mine {
			st.shared = st.shared || g.hasTwin()
			st.takeTransfer(downloadLane, p.Header, p.Data)
		}
	}
}

func (g *guest) act() {
	h, r, st := g.hotel, g.hotel.house, g.shown
	// After joining another match, a client may draw the last until it has enough of the new.
	if newest := g.client.Newest(); h.resting || st == nil || r.plate.Get(newest).Number != st.suite.number || newest.Me() != st.who {
		return
	}
	switch d := h.dice; d.IntN(12) {
	case 0:
		r.input.Report(g.client, h.now, func(in *Stroll) { in.Move = geom.Vec2{X: 2*d.Float64() - 1} })
	case 1, 2:
		must(0, r.calls.Send(g.client, st.next(callLane)))
	case 3:
		slip := st.next(uploadLane)
		must(r.parcels.Upload(g.client, slip, slip.contents()))
	}
}
