package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// Between ticks the world is only read, and what is done for one player touches only that player's own state. So
// players are shared out among workers. Whatever has an order, such as what is sent and what the books learn, is
// done afterwards, in order of player: a seed gives the same bytes with any number of workers.

// shiftPlayers is how many players make one job.
const shiftPlayers = 8

// A desk is one worker's scratch memory.
type desk struct {
	number   int
	buffers  wire.Buffers
	snapshot wire.Snapshot
	batch    *gate.Batch // of the job in hand
}

// A chore is something to be done for each of some players.
type chore struct {
	warmUp warmUp
	do     func(m *Match, d *desk, p *Player, now time.Time)
}

// work shares out chores.
type work struct {
	match   *Match
	crew    jobs.Crew
	desks   []*desk
	batches []gate.Batch   // by job
	batch   gate.Batch     // what is about to be flushed
	due     []*Player      // of a snapshot
	near    []state.Player // an event

	chore   chore
	players []*Player
	workers int
	now     time.Time
}

// each does a chore for some players. What it sends is added to the batch, in their order.
func (w *work) each(players []*Player, workers int, now time.Time, do chore) {
	count := (len(players) + shiftPlayers - 1) / shiftPlayers
	for len(w.desks) < workers {
		w.desks = append(w.desks, &desk{number: len(w.desks)})
	}
	w.chore, w.players = do, players
	w.workers, w.now = workers, now
	if workers == 1 {
		jobs.Alone{}.Run(w, count, 1)
		return
	}
	if grow := count - len(w.batches); grow > 0 {
		w.batches = append(w.batches, make([]gate.Batch, grow)...)
	}
	w.crew.Run(w, count, workers)
	for job := range count {
		w.batch.Take(&w.batches[job])
	}
}

// Do implements jobs.Task.
func (w *work) Do(worker, job int) {
	d := w.desks[worker]
	d.batch = &w.batch
	if w.workers > 1 {
		d.batch = &w.batches[job]
	}
	shift := w.players[job*shiftPlayers : min((job+1)*shiftPlayers, len(w.players))]
	w.chore.warmUp.run(shift)
	for _, p := range shift {
		p.peer.Use(&d.buffers)
		w.chore.do(w.match, d, p, w.now)
	}
}
