package client_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

var nonsenseSeeds = flag.Uint64("seeds", 30, "how many matches of nonsense to play")

type chance interface {
	IntN(int) int
	Int64() int64
	Int64N(int64) int64
	Uint64N(uint64) uint64
}

// nonsense writes snapshots that parse and mean nothing: any entity as any kind, in any role, under
// the ids that the client has predicted. Changing bytes at random seldom gets this far.
type nonsense struct {
	chance
	bits.Writer
	game   *schema.Game
	now    int64
	shapes *wire.Shapes
	book   *codec.Book
	link   link.Link
	ids    []state.ID
	press  int64
}

func (n *nonsense) id() state.ID { return n.ids[len(n.ids)-1-n.IntN(min(len(n.ids), 6))] }

func (n *nonsense) small() int64 { return n.Int64N(1 << n.IntN(8)) }

func (n *nonsense) row(l *schema.Layout) []int64 {
	row := l.Zero()
	for i := range row {
		row[i] = [...]int64{0, n.small(), -n.small(), n.Int64(), int64(n.id())}[n.IntN(5)]
	}
	l.Clamp(row, schema.Server)
	return row
}

func (n *nonsense) packet(seq int64) []byte {
	game := n.game
	if n.now++; n.IntN(100) == 0 {
		n.now += n.Int64N(1 << n.IntN(16))
	}
	n.Reset()
	n.link.WriteHeader(&n.Writer, seq, rogue.Epoch)
	n.Bool(false) // no chunks
	n.press += n.Int64N(4) - 1
	receipt := wire.Receipt{Tick: n.now, Newest: n.now + n.small(), HasPress: true, Press: n.press, Missed: n.IntN(4) == 0}
	if n.IntN(8) == 0 {
		receipt.Worst, receipt.Early = receipt.Newest-n.small(), -rogue.Tick*8
	}
	if n.IntN(30) == 0 {
		receipt.MapTick = n.now - n.small()
	}
	receipt.Write(&n.Writer)

	var effects []state.Pending
	for range n.IntN(3) {
		effects = append(effects, state.Pending{Key: n.Uint64N(4), Target: n.id(), Due: n.now + n.small(), Row: n.row(game.Effects[0].Layout)})
	}
	wire.WriteEffects(&n.Writer, game, effects, n.now, 2000)
	kind := n.IntN(len(game.Events))
	event := wire.Event{Number: seq, Type: kind, Row: n.row(game.Events[kind].Layout), Key: n.Uint64N(4), Tick: n.now - n.small(),
		Source: wire.ShortSource(n.id()), Prompt: true, Keyed: n.IntN(2) == 0}
	event.Write(&n.Writer, game, n.now, 0)
	wire.EndEvents(&n.Writer, true)

	n.Bool(n.IntN(4) > 0) // together
	n.Bool(false)         // the first book
	for range n.IntN(7) {
		n.slot()
	}
	n.Write(0b011, 3) // end
	wire.EndTwins(&n.Writer)
	return n.AppendTo(nil)
}

// slot writes a run of one.
func (n *nonsense) slot() {
	switch n.IntN(6) {
	case 0, 1, 2:
		n.Write(0b1_10, 3) // skip
		return
	case 3:
		n.Write(0b1_1111, 5) // gone
		n.Bool(n.IntN(2) == 0)
		n.Uint(uint64(n.small()), 1)
		return
	}
	kinds := n.game.Kinds
	kind := kinds[n.IntN(2)*n.IntN(len(kinds))]
	n.arrive(kind, schema.Audience(n.IntN(3)), view.Role(n.IntN(5)%4^1), n.row(kind.Layout))
}

func (n *nonsense) arrive(kind *schema.Kind, audience schema.Audience, role view.Role, row []int64) {
	n.Write(0b1_0111, 5)
	if id := n.id(); n.Bool(id >= state.HiddenID) {
		n.Low(uint64(id), state.KeyBits+1)
	} else {
		n.Uint(uint64(id), 6)
	}
	n.Uint(uint64(kind.Index), 2)
	n.Uint(uint64(n.IntN(5)%4^1), 3)
	n.Write(uint64(audience)|uint64(role)<<2, 4)
	n.Uint(uint64(min(n.small(), n.now)), 2)
	if role == view.Launched {
		n.Uint(uint64(n.small()), 3)
		for range kind.Layout.Dims {
			n.Int(n.Int64()>>n.IntN(64), 14)
		}
	}
	n.Uint(n.Uint64N(2), 0) // teleports
	n.book.Encode(&n.Writer, n.shapes.Of(kind, audience), row, codec.Ref{})
}

func learn[T any](n *nonsense, k *hindcast.Kind[T], v *hindcast.View) {
	for id := range k.All(v) {
		n.ids = append(n.ids, state.ID(id))
	}
}

func TestSnapshotsThatParseAndMeanNothingDoNoHarm(t *testing.T) {
	g := yard.New(nil, yard.Sound)
	def := rogue.Definition(g.Game)
	shapes := wire.NewShapes(def)
	book := codec.NewBook(shapes.List)
	for seed := range *nonsenseSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			welcome := wire.Welcome{World: state.Settings{Rate: 60, MaxRewind: 30, Extrapolation: 999}, Start: sim.Start{Player: 1},
				Bounds: wire.Bounds{MinRate: 10, MaxSnapshotRate: 60, MaxCommandRate: 60}}
			n := &nonsense{chance: rand.New(rand.NewPCG(seed, 0)), game: def, shapes: shapes, book: book, ids: []state.ID{1}}
			server, client := rogue.Lure(g.Game, welcome.Bytes(), tuning(byte(seed&(seed>>3))))
			for i, now := 0, rogue.Epoch; i < 200; i, now = i+1, now.Add(rogue.Tick) {
				for range n.IntN(3) {
					server.Send(now, n.packet(server.Conn.NextSeq()), false)
				}
				v := g.Play(client, now, i)
				learn(n, g.Rockets, v)
				learn(n, g.Mines, v)
				n.ids = append(n.ids, state.ID(1+n.IntN(3)))
			}
			if client.State() != hindcast.StatePlaying {
				t.Fatalf("the nonsense did not parse: %v", client.Err())
			}
		})
	}
}

func TestAServerCannotMakeItsClientKeepHistoryWithoutEnd(t *testing.T) {
	g := yard.New(nil, yard.Sound)
	def := rogue.Definition(g.Game)
	shapes := wire.NewShapes(def)
	welcome := wire.Welcome{World: state.Settings{Rate: 256, MaxRewind: 512}, Start: sim.Start{Player: 1},
		Bounds: wire.Bounds{MinRate: 10, MaxSnapshotRate: 60, MaxCommandRate: 60}}
	n := &nonsense{chance: rand.New(rand.NewPCG(1, 0)), game: def, shapes: shapes, book: codec.NewBook(shapes.List),
		ids: []state.ID{1, 2, 3}}
	server, client := rogue.Lure(g.Game, welcome.Bytes(), hindcast.Tuning{})
	for tick := int64(1); tick <= 760 && client.State() != hindcast.StateClosed; tick++ { // before any replica is forgotten
		n.Reset()
		n.Write(0, 2) // no acknowledgement and no chunks
		(&wire.Receipt{Tick: tick}).Write(&n.Writer)
		n.Write(0, 5) // no effects or events, and the first book
		for n.Len() < 8000 {
			n.arrive(def.Kinds[0], schema.Everyone, view.Interpolated, def.Kinds[0].Layout.Zero())
		}
		n.Write(0b011, 3)
		wire.EndTwins(&n.Writer)
		server.Send(rogue.Epoch, n.AppendTo(nil), false)
		client.Update(rogue.Epoch)
	}
	if taken := client.Stats().Snapshots; !errors.Is(client.Err(), hindcast.ReasonViolation) || taken < 20 {
		t.Errorf("after %d snapshots the client has %v", taken, client.Err())
	}
}
