package match

import (
	"iter"
	"slices"

	"github.com/hindcast/hindcast/internal/base/cache"
	"github.com/hindcast/hindcast/internal/replicate"
)

// A player's state is dozens of small pieces, and the rest of a tick pushes them out of the cache. Waiting for them
// one by one takes several times as long as the work. So each pass over the players fetches a few players' at once.

// A warmUp fetches what one pass reads. Each stage follows the pointers that the one before has brought in.
type warmUp []func(*Player)

var (
	toReceive = warmUp{warmPlayer, warmInput, warmEnds, warmArrivals, warmSections, warmToSettle}
	toPrepare = warmUp{warmPlayer, warmInput, warmCommands}
	toOffer   = warmUp{warmPointers, warmSession, warmPath}
	toChoose  = warmUp{warmPointers, warmSeat, warmTable, warmOutlook}
	toWrite   = warmUp{warmPlayer, warmInput, warmEnds, warmDepartures, warmSections, warmToPlan}
)

func (w warmUp) run(players []*Player) {
	for _, stage := range w {
		for _, p := range players {
			stage(p)
		}
	}
}

// over yields each player, warmed up.
func (w warmUp) over(players []*Player) iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for shift := range slices.Chunk(players, shiftPlayers) {
			w.run(shift)
			for _, p := range shift {
				if !yield(p) {
					return
				}
			}
		}
	}
}

func warmPlayer(p *Player)   { cache.Warm(p) }
func warmPointers(p *Player) { cache.Warm(&p.session) }
func warmSession(p *Player)  { cache.Warm(p.session) }
func warmTable(p *Player)    { cache.Warm(p.table) }
func warmOutlook(p *Player)  { replicate.WarmOutlook(p.table) }
func warmSections(p *Player) { replicate.WarmSections(p.table) }
func warmToSettle(p *Player) { replicate.WarmToSettle(p.table) }
func warmToPlan(p *Player)   { replicate.WarmToPlan(p.table) }

func warmSeat(p *Player) {
	cache.Warm(p.session)
	cache.Warm(p.seat)
}

func warmInput(p *Player) {
	cache.Warm(p.session)
	cache.Warm(p.buffer)
}

func warmCommands(p *Player) {
	cache.Warm(p.check)
	p.buffer.Warm()
}

func warmPath(p *Player) {
	cache.Warm(p.conn)
	p.peer.Link.WarmHead()
}

func warmEnds(p *Player) {
	cache.Warm(p.conn)
	cache.Warm(p.table)
	cache.Warm(p.events)
	p.peer.WarmHead()
}

func warmArrivals(p *Player) {
	warmCommands(p)
	p.conn.WarmInbox()
	p.peer.WarmToRead()
	replicate.WarmLog(p.table)
}

func warmDepartures(p *Player) {
	cache.WarmEnd(p.pacing.waves.ends, 0)
	p.conn.WarmSeal()
	p.peer.Link.WarmNext()
	replicate.WarmLogEnd(p.table)
}
