package predict

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// A pair is a server's table and a client's mirror, with a bad network between them.
type pair struct {
	*state.Writer
	t        *testing.T
	random   *rand.Rand
	loss     float64
	roomBits int
	lastID   state.ID
	hiding   bool

	interest       *replicate.Interest
	encoder        *replicate.Encoder
	table          *replicate.Table
	server, client *wire.Peer
	mirror         *Mirror
	received       wire.Received
	picture        view.Picture

	down            []admit.Packet
	up              []report
	downSeq, upSeq  int64
	render          clock.Time
	runs            int // of entities, in all snapshots
	judged, inexact int
}

// A frame is what the client drew. Only those that will be judged have rows.
type frame struct {
	at   input.ViewTime
	rows map[state.ID][3]int64
}

// A report is a packet of input, and the frame that a shot in it would name.
type report struct {
	admit.Packet
	frame
}

func (*pair) WasRead(*schema.Kind) bool { return false }

// Visible hides a tenth of the entities from time to time, some for a moment and some for long.
func (p *pair) Visible(e *state.Entity, _ *state.Seat) bool {
	return !p.hiding || e.ID%10 != 0 || p.World.Now/(1+int64(e.ID)/10)%3 != 0
}

func newPair(t *testing.T, seed uint64) *pair {
	t.Helper()
	l, err := schema.Parse(reflect.TypeFor[struct {
		Pos geom.Vec3 `net:"step=1,position"`
	}](), schema.State, schema.Special{})
	if err != nil {
		t.Fatal(err)
	}
	game := &schema.Game{Input: &schema.Layout{}}
	for i := range 2 {
		game.Kinds = append(game.Kinds, &schema.Kind{Index: i, Layout: l, KindOptions: schema.KindOptions{Priority: 1, Rewound: true, Latest: i == 1}, Filtered: true})
	}
	settings := state.Settings{Rate: 60, MaxRewind: 30, Extrapolation: clock.At(3)}
	p := &pair{Writer: state.New(game, settings, settings.ServerHorizon(), new(schema.Pages)), t: t, random: rand.New(rand.NewPCG(seed, 0)), roomBits: 1 << 18}
	p.SetNow(100)
	p.AddSeat(1, "", "", state.Applied{})
	p.interest = replicate.NewInterest(p.World, p)
	p.encoder = replicate.NewEncoder(p.World, p)
	p.table = p.encoder.NewTable(p.World.Now - 1)
	p.server = wire.NewPeer(game, new(wire.Streams), new(wire.Buffers), p.table)
	p.client = wire.NewPeer(game, new(wire.Streams), new(wire.Buffers), nil)
	p.mirror = NewMirror(game, settings, new(schema.Pages))
	p.received.Entities = p.mirror
	return p
}

func (p *pair) spawn() *state.Entity {
	p.lastID++
	now := p.World.Now
	e := p.Add(&state.Birth{ID: p.lastID, Kind: p.World.Game.Kinds[p.random.IntN(5)/4], Born: now, Spawned: now})
	p.move(e)
	return e
}

func (p *pair) move(e *state.Entity) {
	for axis := range 3 {
		e.Row[axis] += 1 + p.random.Int64N(2000)
	}
	if p.random.IntN(100) == 0 {
		e.Row[e.Kind.Layout.Teleport]++
	}
	p.Changed(e)
}

func (p *pair) now() time.Time { return time.Unix(1e9, 0).Add(p.World.Rate.Duration(p.World.Now)) }

// tick ends a tick, sends it if asked, and lets each side read and answer.
func (p *pair) tick(send bool) {
	p.Commit(nil)
	p.interest.Sort()
	if send {
		p.sendSnapshot()
	}
	for keep := p.random.IntN(4); len(p.down) > keep; {
		i := p.random.IntN(3) / 2 * p.random.IntN(min(len(p.down), 3))
		if p.client.ReadSnapshot(p.down[i], &p.received) == wire.Malformed {
			p.t.Fatalf("tick %d: the client refused a part", p.World.Now)
		}
		p.down = slices.Delete(p.down, i, i+1)
	}
	p.mirror.Drain(func(*Replica) {})
	p.draw()
	p.SetNow(p.World.Now + 1)
	for keep := p.random.IntN(5); len(p.up) > keep; p.up = p.up[1:] {
		if _, result := p.server.ReadInput(p.up[0].Packet, p.World.Now, 0, nil); result != wire.Taken {
			p.t.Fatalf("tick %d: the server refused input", p.World.Now)
		}
		p.judge(p.up[0].frame)
	}
}

func (p *pair) sendSnapshot() {
	p.encoder.BeginTick(1)
	p.interest.Select(p.World.Seat(1), p.table)
	p.table.Expect()
	p.encoder.Precode(jobs.Alone{}, 1)
	defer p.table.Teach()
	s := wire.Snapshot{Receipt: wire.Receipt{Tick: p.World.Now}}
	p.table.Plan(&replicate.Demand{RoomBits: p.roomBits, DatagramBits: 8 * wire.MaxBytes, Copies: 1}, &s)
	for index, last := 0, false; !last; index++ {
		p.downSeq++
		part := wire.Part{Seq: p.downSeq, Index: index, Now: p.now()}
		var payload []byte
		payload, last = p.server.WriteSnapshot(&s, part)
		p.table.Wrote(part, s.Entities.Runs)
		p.runs += len(s.Entities.Runs)
		if p.random.Float64() >= p.loss {
			p.down = append(p.down, admit.Packet{Seq: part.Seq, At: part.Now, Data: slices.Clone(payload)})
		}
	}
}

func (p *pair) rowsOf(picture *view.Picture) map[state.ID][3]int64 {
	rows := map[state.ID][3]int64{}
	for _, k := range p.World.Game.Kinds {
		var cursor view.Cursor
		table := picture.Table(k)
		for item := table.Next(&cursor); item != nil; item = table.Next(&cursor) {
			rows[item.ID] = [3]int64(table.Row(item))
		}
	}
	return rows
}

func (p *pair) draw() {
	if p.mirror.Tick == 0 {
		return
	}
	p.render = max(p.render, clock.At(p.World.Now-2)-clock.Time(p.random.Int64N(int64(clock.At(8)))))
	at := input.ViewTime{Own: clock.At(p.World.Now), Render: p.render, Newest: p.mirror.Tick, Lacking: p.received.Progress.Lacking()}
	p.picture.Reset(p.World.Game, at.Own, at.Render, 1)
	p.mirror.drawFrame(&p.picture, p.World.Game, &at)
	p.picture.Finish()
	f := frame{at: at}
	if p.upSeq%5 == 0 {
		f.rows = p.rowsOf(&p.picture)
	}

	p.upSeq++
	payload, _, _ := p.client.WriteInput(new(wire.Input), wire.Part{Seq: p.upSeq, Now: p.now()})
	if p.random.Float64() >= p.loss {
		p.up = append(p.up, report{admit.Packet{Seq: p.upSeq, At: p.now(), Data: slices.Clone(payload)}, f})
	}
}

// judge rebuilds a frame on each side, as the server does for a shot and the client for its replay.
func (p *pair) judge(f frame) {
	if f.rows == nil || f.at.Render < clock.At(p.World.Now-p.World.MaxRewind) {
		return
	}
	for side, past := range []view.Past{view.NewRewinder(p.World, p.table), p.mirror} {
		var picture view.Picture
		picture.Reset(p.World.Game, f.at.Own, f.at.Render, 1)
		exact := true
		for _, k := range p.World.Game.Kinds {
			exact = past.Seen(&picture, k, &view.Screen{Seat: p.World.Seat(1), At: f.at}) && exact
		}
		picture.Finish()
		p.judged++
		if !exact {
			p.inexact++
			continue
		}
		rows := p.rowsOf(&picture)
		for id := state.ID(1); id <= p.lastID; id++ {
			if rows[id] != f.rows[id] {
				p.t.Fatalf("tick %d, view %+v: %d was drawn at %v, and the %s makes it %v",
					p.World.Now, f.at, id, f.rows[id], [...]string{"server", "client"}[side], rows[id])
			}
		}
	}
}

// settle lets the world rest, and checks that the client then draws it as it is and is sent nothing.
func (p *pair) settle() {
	p.hiding = false
	for range 300 {
		p.tick(true)
	}
	p.runs = 0
	for range 30 {
		p.tick(true)
	}
	var present view.Picture
	view.Present(&present, p.World)
	if !maps.Equal(p.rowsOf(&p.picture), p.rowsOf(&present)) {
		p.t.Fatal("the client does not draw the world as it came to rest")
	}
	if p.runs > 0 || len(p.mirror.moving) > 0 {
		p.t.Fatalf("at rest %d runs were sent, and %d replicas are drawn anew", p.runs, len(p.mirror.moving))
	}
}

func TestRestIsSilentAndRewindIsWhatWasDrawn(t *testing.T) {
	for seed := range uint64(12) {
		t.Run("", func(t *testing.T) {
			p := newPair(t, seed)
			p.roomBits = [...]int{1 << 18, 12_000, 2000}[seed/2%3]
			every := 1 + int(seed/6)*2
			all, moving := make([]*state.Entity, 300), make([]bool, 300)
			for i := range all {
				all[i] = p.spawn()
			}
			for round := range 2 {
				p.hiding = true
				for tick := range 200 {
					p.loss = [...]float64{0, 0.05, 0.3}[seed%3]
					if round == 1 && tick > 50 && tick < 60+10*int(seed) {
						p.loss = 1
					}
					for i, e := range all {
						if p.random.IntN(2<<(i%7)) == 0 {
							moving[i] = !moving[i]
						}
						if p.random.IntN(1000) == 0 {
							p.Kill(e, p.World.Now)
							all[i] = p.spawn()
						} else if moving[i] {
							p.move(e)
						}
					}
					p.tick(tick%every == 0)
				}
				p.settle()
				// Only an outage or a long wait for a turn leaves a client with samples that history no longer has.
				starved := round == 1 || p.roomBits == 2000
				if p.judged < 50 || p.inexact > p.judged/10 || p.inexact > 0 && !starved {
					t.Errorf("round %d: %d of %d views were inexact", round, p.inexact, p.judged)
				}
			}
		})
	}
}

func (*pair) AppendChildren(list []*state.Entity, _ state.ID) []*state.Entity { return list }
