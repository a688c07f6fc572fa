package wire

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

// maxRelayTicks is input.RelaySpan at the highest tick rate.
var maxRelayTicks = int(clock.MaxRate.Ticks(input.RelaySpan))

// writeRelays writes other players' input, in order of player. One whose input does not fit is left out.
func writeRelays(w *bits.Writer, game *schema.Game, relays []input.Relay, tick int64, endBits int) {
	var last uint32
	for i := range min(len(relays), input.MaxRelays) {
		r, before := &relays[i], w.Len()
		w.Bool(true)
		w.Uint(uint64(r.Who-last-1), 1)
		w.Uint(uint64(tick-r.From), 0)
		w.Uint(uint64(r.Through-tick), 0)
		var held []int64
		var press int64
		for t := r.From; t <= r.Through && w.Len() <= endBits; t++ {
			e := r.Tape.Find(t)
			if held == nil || w.Bool(!slices.Equal(e.Row, held)) {
				game.Input.WriteChanges(w, e.Row, held)
			}
			held = e.Row
			writeTurnAndPresses(w, game, e, &press)
		}
		if w.Len() > endBits {
			w.Truncate(before)
		} else {
			last = r.Who
		}
	}
	w.Bool(false)
}

func writeTurnAndPresses(w *bits.Writer, game *schema.Game, e *input.Entry, lastPress *int64) {
	if game.Input.HasLook && w.Bool(e.Turn != input.Look{}) {
		w.Int(int64(int16(e.Turn.Yaw)), 6)
		w.Int(int64(int16(e.Turn.Pitch)), 4)
	}
	for i := range e.Presses {
		p := &e.Presses[i]
		w.Bool(true)
		w.Int(p.Number-*lastPress-1, 2)
		*lastPress = p.Number
		w.Uint(uint64(e.Tick-p.Tick), 0)
		writePressKind(w, game, p)
	}
	w.Bool(false)
}

// readRelays leaves in a list the players that writeRelays wrote, and adds what it wrote to their tapes.
func readRelays(r *bits.Reader, game *schema.Game, tick int64, list *[]input.Relay) {
	n, who := 0, uint32(0)
	for ; r.Bool(); n++ {
		who += 1 + uint32(r.Count(1, math.MaxInt32))
		if r.Failed() || n == input.MaxRelays || n > 0 && who <= (*list)[n-1].Who {
			r.Fail()
			break
		}
		relay := relayAt(list, n, who)
		relay.From = tick - int64(r.Count(0, maxRelayTicks))
		relay.Through = tick + int64(r.Count(0, maxRelayTicks))
		var held []int64
		var press int64
		for t := relay.From; t <= relay.Through; t++ {
			e := relay.Tape.Put(t)
			e.Row = reuse.Zeros(e.Row, game.Input.Width())
			copy(e.Row, held)
			game.Input.Clamp(e.Row, schema.Server)
			if held == nil || r.Bool() {
				game.Input.ReadChanges(r, e.Row)
			}
			held = e.Row
			readTurnAndPresses(r, game, e, &press)
		}
	}
	*list = (*list)[:n]
}

// relayAt moves a player's relay to a place in a list, or puts an empty one there.
func relayAt(list *[]input.Relay, place int, who uint32) *input.Relay {
	i := slices.IndexFunc((*list)[place:], func(r input.Relay) bool { return r.Who == who })
	if i < 0 {
		i = len(*list) - place
		fresh := reuse.Next(list)
		if fresh.Tape == nil {
			fresh.Tape = input.NewTape(int64(2*maxRelayTicks + 1))
		}
		for t := range fresh.Tape {
			fresh.Tape[t].Tick = 0
		}
		fresh.Who = who
	}
	all := *list
	all[place], all[place+i] = all[place+i], all[place]
	return &all[place]
}

func readTurnAndPresses(r *bits.Reader, game *schema.Game, e *input.Entry, lastPress *int64) {
	if game.Input.HasLook && r.Bool() {
		e.Turn = input.Look{Yaw: uint16(r.Int(6)), Pitch: uint16(r.Int(4))}
	}
	buttons := len(game.Input.Buttons)
	for r.Bool() {
		*lastPress += 1 + r.Int(2)
		madeAt := e.Tick - int64(r.Count(0, 1<<30))
		sort := r.Count(1, buttons+len(game.Actions)-1)
		if r.Failed() || sort >= buttons+len(game.Actions) || len(e.Presses) == input.MaxPerTick {
			r.Fail()
			return
		}
		p := reuse.Next(&e.Presses)
		*p = input.Press{Number: *lastPress, Tick: madeAt, Button: sort, ViewTime: input.Present(e.Tick), Args: p.Args[:0]}
		readPressBody(r, game, sort, p)
	}
}

func writeForecast(w *bits.Writer, f *input.Forecast) {
	w.Write(uint64(f.Digest), input.DigestBits)
	w.Uint(uint64(f.Count), 1)
	var later input.Mend
	for _, m := range slices.Backward(f.Mends[:f.Count]) { // usually one for each snapshot, a tick apart
		w.Int(int64(m.Ago)-int64(later.Ago)-int64(clock.One), 4)
		w.Int(int64(m.To)-int64(later.From), 0)
		w.Int(int64(m.From)-int64(m.To)-1, 0)
		later = m
	}
}

func readForecast(r *bits.Reader) (f input.Forecast) {
	f.Digest = uint32(r.Read(input.DigestBits))
	f.Count = uint8(r.Count(1, input.MaxMends))
	var later input.Mend
	for i := int(f.Count) - 1; i >= 0; i-- {
		m := &f.Mends[i]
		m.Ago = later.Ago + uint16(clock.One) + uint16(r.Int(4))
		m.To = later.From + uint8(r.Int(0))
		m.From = m.To + 1 + uint8(r.Int(0))
		later = *m
	}
	return f
}
