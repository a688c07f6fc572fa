package hindcast

import (
	"cmp"
	"iter"
	"time"

	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

const longestKillcam = 30 * time.Second

// A Killcam sends players the last seconds of the match, to watch again. T is a small header that says what
// they show, such as who the killer was. It travels as a [Transfer] does.
type Killcam[T any] struct {
	transfer *Transfer[T]
	length   time.Duration
}

// NewKillcam adds to a game a type of killcam, which lasts up to 30 s. The server then keeps that much of what changes.
func NewKillcam[T any](g *Game, length time.Duration) *Killcam[T] {
	k := &Killcam[T]{NewTransfer[T](g, transfer.MaxBytes, nil), length}
	g.keepReel(k.transfer.part, length)
	return k
}

func (g *Game) keepReel(of *part, length time.Duration) {
	if length < 100*time.Millisecond || length > longestKillcam {
		g.fail("killcam %s lasts %v, and that must be from 100ms to %v", of.layout.Name, length, longestKillcam)
	}
	g.transfers.reel = max(g.transfers.reel, length)
	g.transfers.newCamera = func(a *sim.Authority) match.Camera {
		return record.NewReel(a, a.Sim.World.Rate.Ticks(g.transfers.reel))
	}
}

// Send sends each player in an audience a killcam that ends with this tick, or with the one before if the map
// changes in this one. It starts no earlier than the last change of map, or their joining. It has only the
// entities, fields and events that they were sent, and besides those the public fields of the entities to reveal
// and of whatever those were attached to.
//
// On a client it sends nothing and returns zero. The errors are those of [Message.Send].
func (k *Killcam[T]) Send(t *Tick, to Audience, header T, reveal ...ID) (id TransferID, err error) {
	s, tr := t.writable("Killcam.Send"), k.transfer
	row, err := tr.row(t.pools, &header, nil)
	err = cmp.Or(to.check(s, tr.part), err)
	if err != nil {
		return 0, err
	}
	s.OnServer(func(a *sim.Authority) {
		clip := &sim.Clip{Ticks: t.Ticks(k.length)}
		for _, entity := range reveal {
			clip.Reveal = append(clip.Reveal, state.ID(entity))
		}
		id = TransferID(a.Film(tr.index, to.audience, row, clip))
		if id == 0 {
			err = ErrQueueFull
		}
	})
	return id, err
}

// Cancel stops a killcam that is being sent, as [Transfer.Cancel] does.
func (k *Killcam[T]) Cancel(t *Tick, id TransferID) { k.transfer.Cancel(t, id) }

// All ranges over the killcams that have arrived since the last frame, with their headers. Each replay is the
// game's to keep. Draw it with [Replay.View], as the killer or anyone else saw it, or with zero as it was.
func (k *Killcam[T]) All(v *View) iter.Seq2[T, *Replay] {
	return func(yield func(T, *Replay) bool) {
		g := k.transfer.part.game
		for p := range k.transfer.All(v) {
			if p.Done && !yield(p.Header, newReplay(g, record.OpenClip(&g.def, p.Data))) {
				return
			}
		}
	}
}
