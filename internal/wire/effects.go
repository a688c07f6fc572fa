package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

const maxEffects = 64

// WriteEffects writes the effects that wait for a player's entities, as far as they fit.
func WriteEffects(w *bits.Writer, game *schema.Game, effects []state.Pending, tick int64, endBits int) {
	for i := range min(len(effects), maxEffects) {
		p, before := &effects[i], w.Len()
		w.Bool(true)
		w.Low(p.Key, state.KeyBits)
		w.Uint(uint64(p.Type), 0)
		writeID(w, p.Target)
		w.Uint(uint64(p.Due-tick), 3)
		game.Effects[p.Type].Layout.Write(w, p.Row)
		if w.Len() > endBits {
			w.Truncate(before)
		}
	}
	w.Bool(false)
}

// readEffects replaces a list with what WriteEffects wrote.
func readEffects(r *bits.Reader, game *schema.Game, tick int64, list *[]state.Pending) {
	*list = (*list)[:0]
	for r.Bool() {
		p := reuse.Next(list)
		*p = state.Pending{Key: r.Read(state.KeyBits), Type: r.Count(0, len(game.Effects)-1), Target: readID(r),
			Due: tick + int64(r.Count(3, 1<<30)), Row: p.Row}
		if r.Failed() || len(*list) > maxEffects {
			r.Fail()
			return
		}
		layout := game.Effects[p.Type].Layout
		p.Row = reuse.Zeros(p.Row, layout.Width())
		layout.Read(r, p.Row)
	}
}
