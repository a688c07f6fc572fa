package drawn

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/hindcast/hindcast"
)

const (
	transferred check = "8: a transfer arrives whole, once and in order, unless it is cancelled"
	progresses  check = "8: a transfer's progress is told truly"
)

// A Label is the header of a transfer.
type Label struct{ Number uint32 }

// transfers go both ways, and either end cancels some. They demand no bytes, as nothing else may wait for them.
type transfers struct {
	match    *match
	dice     dice
	transfer *hindcast.Transfer[Label]
	rate     float64 // a second, each way
	size     int     // of the largest
	cancels  float64 // a second, by each end
	// Each player's, in the order sent.
	down, up [maxPlayers][]*parcel
	sent     uint32
}

// A parcel is the books of one transfer, to or from one player.
type parcel struct {
	id        hindcast.TransferID
	label     Label
	size      int
	arrived   int  // as the client was last told
	cancelled bool // someone has asked for that, perhaps too late
	delivered bool
	ended     bool // the client has been told how
}

func newTransfers(m *match, d dice) feature {
	x := &transfers{match: m, dice: d, rate: pick(d, 0.3, 1, 5), cancels: pick(d, 0, 0.3, 2)}
	x.size = min(int(pick(d, 0.01, 0.3, 1)*float64(m.budget)/x.rate), 150_000)
	x.transfer = hindcast.NewTransfer(m.game, x.size, x.hear)
	x.transfer.Allow(x.allow)
	m.note("%v transfers a second, of up to %d bytes; %v cancels", x.rate, x.size, x.cancels)
	m.game.ServerStep(x.direct)
	return x
}

func (x *transfers) draw() parcel {
	x.sent++
	return parcel{label: Label{x.sent}, size: pick(x.dice, 0, x.size, x.dice.IntN(x.size), x.dice.IntN(x.size))}
}

func (c *parcel) data() []byte {
	data := make([]byte, c.size)
	_, _ = rand.NewChaCha8([32]byte{byte(c.label.Number), byte(c.label.Number >> 8)}).Read(data) // it cannot fail
	return data
}

func (x *transfers) direct(t *hindcast.Tick) {
	m, d := x.match, x.dice
	p := m.anyone(d)
	if p == nil || !m.playing(t.Now()) {
		return
	}
	if d.times(x.rate*t.Dt()) > 0 {
		x.send(t, pick(d, p, nil))
	}
	if all := x.down[p.index]; len(all) > 0 && d.times(x.cancels*t.Dt()) > 0 {
		id := pick(d, all[max(len(all)-3, 0):]...).id
		x.transfer.Cancel(t, id)
		for _, all := range x.down {
			for _, c := range all {
				c.cancelled = c.cancelled || c.id == id
			}
		}
	}
}

// send is to one player, or with nil to everyone.
func (x *transfers) send(t *hindcast.Tick, to *player) {
	m, c := x.match, x.draw()
	audience := hindcast.Everyone
	if to != nil {
		audience = hindcast.Only(to.who)
	}
	if m.flaw != transferred || c.label.Number%3 != 0 {
		c.id = must(x.transfer.Send(t, audience, c.label, c.data()))
	}
	for _, p := range m.players {
		if p.seated() && (to == nil || to == p) {
			theirs := c
			x.down[p.index] = append(x.down[p.index], &theirs)
			p.bulk += float64(c.size)
		}
	}
}

func (x *transfers) upload(p *player) {
	m, c := x.match, x.draw()
	id, err := x.transfer.Upload(p.Client, c.label, c.data())
	if err == nil {
		c.id = id
		x.up[p.index] = append(x.up[p.index], &c)
		p.bulk += float64(c.size)
	} else if !m.holds(transferred, errors.Is(err, hindcast.ErrNotConnected) && p.Client.State() != hindcast.StatePlaying) {
		m.fail(transferred, "%s's upload was refused: %v", p.name, err)
	}
}

func labelled(all []*parcel, label Label) *parcel {
	for _, c := range all {
		if c.label == label {
			return c
		}
	}
	return nil
}

func (x *transfers) allow(t *hindcast.Tick, from hindcast.PlayerID, progress hindcast.Progress[Label]) bool {
	c := labelled(x.up[x.match.player(from).index], progress.Header)
	refuse := c != nil && x.cancels > 0 && x.dice.oneIn(6)
	if refuse {
		c.cancelled = true
	}
	return !refuse
}

func (x *transfers) hear(_ *hindcast.Tick, from hindcast.PlayerID, label Label, data []byte) {
	p := x.match.player(from)
	x.deliver(p, x.up[p.index], label, data)
}

// deliver checks what a game has been given, of the transfers in one direction.
func (x *transfers) deliver(p *player, all []*parcel, label Label, data []byte) {
	m, c := x.match, labelled(all, label)
	if !m.holds(transferred, c != nil && !c.delivered && bytes.Equal(data, c.data())) {
		m.fail(transferred, "%s's transfer %d came with %d bytes, and the books have %+v", p.name, label.Number, len(data), c)
		return
	}
	c.delivered = true
	for _, other := range all {
		earlier := other.label.Number < label.Number
		if earlier && !other.delivered && !other.cancelled || other.label.Number > label.Number && other.delivered {
			m.fail(transferred, "%s's transfer %d came out of order with %+v", p.name, label.Number, other)
		}
	}
}

func (x *transfers) frame(p *player, v *hindcast.View) {
	d := x.dice
	for progress := range x.transfer.All(v) {
		all := x.down[p.index]
		if progress.Upload {
			all = x.up[p.index]
		} else if progress.Done {
			x.deliver(p, all, progress.Header, progress.Data)
		}
		c := labelled(all, progress.Header)
		if x.follow(p, c, progress) && !c.ended && p.wants(d, x.cancels) > 0 {
			c.cancelled = true
			x.transfer.Abort(p.Client, c.id)
		}
	}
	if p.wants(d, x.rate/2) > 0 {
		x.upload(p)
	}
}

// follow checks what a frame says of a transfer, and reports whether it is true.
func (x *transfers) follow(p *player, c *parcel, told hindcast.Progress[Label]) bool {
	m := x.match
	told.Data = nil
	if m.flaw == progresses && told.Done {
		told.Arrived = -1
	}
	known := c != nil && !c.ended && told.ID == c.id && told.Size == c.size && told.Arrived >= c.arrived && told.Arrived <= c.size
	if !m.holds(progresses, known && (!told.Done || c.delivered && told.Arrived == c.size) && (!told.Cancelled || c.cancelled && !c.delivered)) {
		m.fail(progresses, "%s is told %+v, and the books have %+v", p.name, told, c)
		return false
	}
	c.arrived = told.Arrived
	c.ended = told.Done || told.Cancelled
	if c.ended {
		p.bulk -= float64(c.size)
	}
	return true
}

func (x *transfers) owed(p *player) string {
	for _, c := range x.down[p.index] {
		if !c.ended && (!c.cancelled || c.arrived > 0) { // of one that had not begun they hear nothing
			return fmt.Sprintf("lacks the end of the download %+v", c)
		}
	}
	for _, c := range x.up[p.index] {
		if !c.ended {
			return fmt.Sprintf("lacks the end of the upload %+v", c)
		}
	}
	return ""
}
