package match

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// MaxTransferBacklogBytes is how much of transfers may wait for a player before their seat is given up.
const MaxTransferBacklogBytes = 64 << 20

// transfers are a player's, for as long as their seat lasts. A game with none has nil.
type transfers struct {
	*transfer.End
	// told is the upload that the rules last heard of, and toldAt when.
	told   *transfer.Transfer
	toldAt int64
	// telling is what they hear of it in this tick, if anything.
	telling *sim.Upload
}

func newTransfers(game *schema.Game, streams *wire.Streams) *transfers {
	if len(game.Transfers) == 0 {
		return nil
	}
	return &transfers{End: transfer.NewEnd(game.Transfers, true, &streams[wire.Bulk].Out)}
}

// Bulk implements wire.ClientMessages.
func (p *Player) Bulk(message []byte) bool { return p.transfers != nil && p.transfers.Handle(message) }

// serveUploads tells the rules of a player's oldest upload: when it begins, once a second, and when it
// is whole. If this is the player's last tick it gives them all that are whole.
func (m *Match) serveUploads(p *Player, last bool) {
	q, w := p.transfers, m.World
	if q == nil {
		return
	}
	if q.telling != nil { // the rules panicked, and must not be given it again
		q.answer(false)
	}
	for len(q.Incoming()) > 0 {
		t := q.Incoming()[0]
		switch {
		case t.State == transfer.Cancelled:
			q.Settle()
		case t.State == transfer.Done && last:
			m.tellUpload(p, t)
			q.Settle()
		case t.State == transfer.Done && m.uploaded+t.Size <= transfer.MaxBytes, // so that a recording can hold the tick
			t.State == transfer.Running && !last && (t != q.told || w.Now-q.toldAt >= int64(w.Rate)):
			q.told = t
			q.toldAt = w.Now
			q.telling = m.tellUpload(p, t)
			return
		default:
			return
		}
	}
}

func (m *Match) tellUpload(p *Player, t *transfer.Transfer) *sim.Upload {
	if t.Clamped {
		p.fault |= input.OutOfRange
	}
	u := &sim.Upload{ID: t.ID, Size: t.Size, Arrived: t.Arrived}
	if t.State == transfer.Done {
		u.Data = t.Data
		m.uploaded += t.Size
	}
	m.happen(sim.Happening{What: sim.Uploaded, Who: p.ID, Request: t.Type, Row: t.Row, Upload: u})
	return u
}

// queueTransfers acts on what the tick said of transfers, and keeps each player's lane fed.
func (m *Match) queueTransfers(now time.Time) {
	if len(m.World.Game.Transfers) == 0 {
		return
	}
	m.uploaded = 0
	said := &m.Authority.Sim.Output.Transfers
	for i := range said.Sent {
		d := &said.Sent[i]
		m.eachReached(&d.Event, func(p *Player) { m.screens.download(p, d) })
	}
	for _, p := range m.players {
		q := p.transfers
		for _, id := range said.Cancelled {
			q.Cancel(id)
		}
		if q.telling != nil {
			q.answer(slices.Contains(said.Refused, p.ID))
		}
		q.Sweep()
		q.Feed(now, p.Path(), p.Budget())
		if q.Backlog() > MaxTransferBacklogBytes {
			p.Overrun = true
			p.Disconnect(admit.Ending{Reason: admit.TooSlow, Detail: "64 MB of transfers was waiting"}, now)
		}
	}
}

// answer settles the upload that the rules have just heard of, if that was its end.
func (q *transfers) answer(refused bool) {
	q.telling.Data = nil // the list of happenings would keep it
	q.telling = nil
	if refused {
		q.told.Refuse()
	}
	if q.told.State != transfer.Running {
		q.Settle()
	}
}
