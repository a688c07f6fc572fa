package client_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/conn/channel"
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
	extras  bits.Writer
	game    *schema.Game
	now     int64
	shapes  *wire.Shapes
	book    *codec.Book
	peer    *wire.Peer
	buffers wire.Buffers
	plan    wire.Plan
	filled  map[[2]int]bool // by section and slot
	events  int64
	ids     []state.ID
	press   int64
}

func newNonsense(game *schema.Game, seed uint64) *nonsense {
	shapes := wire.NewShapes(game, false)
	n := &nonsense{chance: rand.New(rand.NewPCG(seed, 0)), game: game, shapes: shapes, book: codec.NewBook(shapes.List),
		ids: []state.ID{1}, filled: map[[2]int]bool{}}
	n.peer = wire.NewPeer(game, new(wire.Streams), &n.buffers, nil)
	return n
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

func (n *nonsense) send(server *rogue.Server, s *wire.Snapshot, now time.Time) {
	for index, last := 0, false; !last; index++ {
		var payload []byte
		payload, last = n.peer.WriteSnapshot(s, wire.Part{Seq: server.Conn.NextSeq(), Index: index, Now: now})
		server.Send(now, payload, false)
	}
}

// begin starts the plan of the next tick.
func (n *nonsense) begin() {
	n.now++
	n.extras.Reset()
	n.plan.Start(0, &n.extras)
}

func (n *nonsense) snapshot() *wire.Snapshot {
	game := n.game
	n.begin()
	if n.IntN(100) == 0 {
		n.now += n.Int64N(1 << n.IntN(16))
	}
	n.press += n.Int64N(4) - 1
	receipt := wire.Receipt{Tick: n.now, Newest: n.now + n.small(), HasPress: true, Press: n.press, Missed: n.IntN(4) == 0}
	if n.IntN(8) == 0 {
		receipt.Worst, receipt.Early = receipt.Newest-n.small(), -rogue.Tick*8
	}
	if n.IntN(30) == 0 {
		receipt.MapTick = n.now - n.small()
	}
	var effects []state.Pending
	for range n.IntN(3) {
		effects = append(effects, state.Pending{Key: n.Uint64N(4), Target: n.id(), Due: n.now + n.small(), Row: n.row(game.Effects[0].Layout)})
	}
	n.peer.SendEvent(&wire.Event{Key: n.Uint64N(4), Tick: n.now - n.small(), Source: wire.ShortSource(n.id()),
		Prompt: n.IntN(4) > 0, Keyed: n.IntN(2) == 0}, n.eventBody())
	for section := range int(wire.Footings) * len(game.Kinds) {
		n.section(section)
	}
	status := wire.Status{Known: n.now - n.small(), Predicted: n.IntN(4) > 0, Sent: n.now - n.small(), Held: n.now - n.small()}
	return &wire.Snapshot{Receipt: receipt, Effects: effects, Entities: &n.plan, Events: n, EventBits: 1, LaneBits: n.peer.Prepare(), Status: status}
}

func (n *nonsense) eventBody() *channel.Body {
	kind := n.IntN(len(n.game.Events))
	var w bits.Writer
	w.Uint(uint64(kind), 1)
	n.game.Events[kind].Layout.Write(&w, n.row(n.game.Events[kind].Layout))
	return new(channel.Pool).New(&w)
}

// WriteEvents implements wire.EventSource.
func (n *nonsense) WriteEvents(w *bits.Writer, _ int64, _, endBits int) (more bool) {
	if body := n.eventBody(); w.Len()+body.Bits < endBits {
		n.events++
		wire.WriteEvent(w, wire.Label{Number: n.events, Tick: n.now - n.small(), Prompt: n.IntN(2) == 0}, body, n.now, 0)
	}
	return false
}

// section adds entries for a few slots, most often of the first kind.
func (n *nonsense) section(section int) {
	kind := n.game.Kinds[section%len(n.game.Kinds)]
	var list []wire.Entry
	for slot := range 3 {
		place := [2]int{section, slot}
		switch chance := n.IntN(12 + min(kind.Index, 1)*8*len(n.game.Kinds)); {
		case chance < 2:
			n.filled[place] = true
			a := view.Arrival{ID: n.id(), Kind: kind, Owner: state.Player(n.IntN(5)%4 ^ 1), Audience: schema.Audience(n.IntN(3)),
				Role: view.Role(n.IntN(5)%4 ^ 1), Start: max(n.now-n.small(), 0), Warp: n.small()}
			for axis := range a.Muzzle {
				a.Muzzle[axis] = n.Int64() >> n.IntN(64)
			}
			row := n.row(kind.Layout)
			row[kind.Layout.Teleport] = n.Int64N(2)
			e := n.arrive(slot, &a, row)
			e.Baselines = wire.MakeBaselines(n.small(), 0)
			list = append(list, e)
		case chance == 2:
			n.filled[place] = false
			from := n.extras.Len()
			wire.WriteGone(&n.extras, &view.Replica{End: n.now - n.small(), Removed: n.IntN(2) == 0}, n.now)
			list = append(list, n.entry(slot, wire.OpGone, from))
		case chance < 6 && n.filled[place]:
			list = append(list, n.entry(slot, wire.OpSame, n.extras.Len()))
		}
	}
	if len(list) > 0 {
		n.plan.Add(wire.Entries{Section: wire.Section(section), Kind: kind, List: list})
	}
}

func (n *nonsense) entry(slot int, op wire.Op, from int) wire.Entry {
	return wire.Entry{Head: wire.Head{Op: op}, Slot: int32(slot), From: int32(from), Size: int32(n.extras.Len() - from)}
}

func (n *nonsense) arrive(slot int, a *view.Arrival, row []int64) wire.Entry {
	from := n.extras.Len()
	wire.WriteArrival(&n.extras, a, n.now)
	wire.WriteWholeRow(&n.extras, n.book, n.shapes.Of(a.Kind, a.Audience), row)
	return n.entry(slot, wire.OpArrive, from)
}

func learn[T any](n *nonsense, k *hindcast.Kind[T], v *hindcast.View) {
	for id := range k.All(v) {
		n.ids = append(n.ids, state.ID(id))
	}
}

func TestSnapshotsThatParseAndMeanNothingDoNoHarm(t *testing.T) {
	g := yard.New(nil, yard.Sound)
	def := rogue.Definition(g.Game)
	for seed := range *nonsenseSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			welcome := wire.Welcome{World: state.Settings{Rate: 60, MaxRewind: 30, Extrapolation: 999}, Start: sim.Start{Player: 1},
				Bounds: wire.Bounds{MinRate: 10, MaxSnapshotRate: 60, MaxCommandRate: 60}}
			n := newNonsense(def, seed)
			server, client := rogue.Lure(g.Game, welcome.Bytes(), tuning(byte(seed&(seed>>3))))
			for i, now := 0, rogue.Epoch; i < 200; i, now = i+1, now.Add(rogue.Tick) {
				for range n.IntN(3) {
					n.send(server, n.snapshot(), now)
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
	welcome := wire.Welcome{World: state.Settings{Rate: 256, MaxRewind: 512}, Start: sim.Start{Player: 1},
		Bounds: wire.Bounds{MinRate: 10, MaxSnapshotRate: 60, MaxCommandRate: 60}}
	n, kind := newNonsense(def, 1), def.Kinds[0]
	server, client := rogue.Lure(g.Game, welcome.Bytes(), hindcast.Tuning{})
	for n.now < 760 && client.State() != hindcast.StateClosed { // before any replica is forgotten
		n.begin()
		var list []wire.Entry
		for slot := range 1000 {
			row := kind.Layout.Zero()
			row[kind.Layout.Teleport] = n.now % 2
			list = append(list, n.arrive(slot, &view.Arrival{ID: state.ID(1 + slot), Kind: kind, Start: n.now / 6}, row))
		}
		n.plan.Add(wire.Entries{Section: wire.SectionOf(def, wire.Drawn, kind), Kind: kind, List: list})
		n.send(server, &wire.Snapshot{Receipt: wire.Receipt{Tick: n.now}, Entities: &n.plan}, rogue.Epoch)
		client.Update(rogue.Epoch)
	}
	taken, err := client.Stats().Snapshots, client.Err()
	if !errors.Is(err, hindcast.ReasonInternal) || !strings.Contains(err.Error(), "512 MB") || taken < 20 {
		t.Errorf("after %d snapshots the client has %v", taken, err)
	}
}
