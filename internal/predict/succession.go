package predict

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/view"
)

// Successor closes the ledger, and returns the one for another server's match, which may have been restored from a
// save. That server will never judge what was predicted for the last, so all such events are retracted.
func (l *Ledger) Successor(rate clock.Rate) *Ledger {
	next := NewLedger(l.game, rate)
	for _, d := range l.close() {
		next.news.addOverdue(&d, d.Verdict || l.game.Events[d.Type].Reliable)
	}
	next.spare = l.spare
	return next
}

// close returns all that the game is still owed.
func (l *Ledger) close() (owed []view.Delivery) {
	l.Resume() // so that no prediction is shown now for the first time
	l.Deliver(math.MaxInt64, math.MaxInt64, &owed)
	for _, e := range l.entries {
		if e.open() && e.shown {
			e.Status = view.StatusRetracted
		}
	}
	l.Deliver(math.MaxInt64, math.MaxInt64, &owed)
	return owed
}
