package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hindcast/hindcast/bench/internal/tracks"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// noLimit lets a snapshot outgrow a datagram, where a live server would begin another part.
const noLimit = math.MaxInt32

// A cost is what one frame took.
type cost struct {
	assign, encode, decode   time.Duration
	snapshotBytes, bookBytes int
}

// pass plays a recording from a new server to a new client.
func pass(frames []tracks.Frame, age int) ([]cost, error) {
	stage, err := newStage()
	if err != nil {
		return nil, err
	}
	server, client := newSender(stage.world, age), newReceiver(stage.world)
	costs, epoch := make([]cost, len(frames)), time.Now()
	for i, frame := range frames {
		if len(frame.Samples) > wire.MaxSlots {
			return nil, fmt.Errorf("tick %d has %d entities, and a client is sent at most %d", frame.Tick, len(frame.Samples), wire.MaxSlots)
		}
		stage.cast(frame.Samples)
		start := time.Since(epoch)
		stage.server.Run(&sim.Outside{Role: sim.Dedicated})
		assigned := time.Since(epoch)
		book, payload := server.write()
		encoded := time.Since(epoch)
		err := client.read(book, payload)
		decoded := time.Since(epoch)
		if err == nil {
			err = stage.check(client.mirror)
		}
		if err != nil {
			return nil, fmt.Errorf("tick %d: %w", frame.Tick, err)
		}
		costs[i] = cost{assigned - start, encoded - assigned, decoded - encoded, len(payload), 0}
		if book != nil {
			costs[i].bookBytes = 1 + len(book) // with its tag
		}
	}
	return costs, nil
}

// A sender makes the calls of internal/match for one client, whose acknowledgements are age ticks late.
type sender struct {
	world    *state.World
	encoder  *replicate.Encoder
	interest *replicate.Interest
	table    *replicate.Table
	snapshot wire.Snapshot
	seat     *state.Seat
	age      int64
	seq      int64
	bookSeq  int64 // the packet that carried a book still to be acknowledged, or 0
	writer   bits.Writer
	bytes    []byte
}

func newSender(w *state.World, age int) *sender {
	encoder := replicate.NewEncoder(w, nil)
	return &sender{world: w, encoder: encoder, interest: replicate.NewInterest(w, nil), table: encoder.NewTable(w.Now - 1),
		seat: &state.Seat{ID: 1}, age: int64(age)}
}

// write returns this tick's snapshot, and a new book if there is one.
func (s *sender) write() (book, payload []byte) {
	s.seq++
	if acked := s.seq - s.age; acked > 0 {
		s.table.Settle(acked, link.Taken)
		if acked == s.bookSeq {
			s.table.UseBook()
			s.bookSeq = 0
		}
	}
	s.interest.Sort()
	s.encoder.BeginTick(1)
	book = s.table.NewBook()
	if book != nil {
		s.bookSeq = s.seq
	}
	// The header of a client whose commands arrive in good time.
	now := s.world.Now
	receipt := wire.Receipt{Tick: now, Held: s.table.Acknowledged(), Newest: now + 1, Worst: now + 1, Early: 20 * time.Millisecond}
	s.writer.Reset()
	receipt.Write(&s.writer)
	s.interest.Select(s.seat, s.table)
	s.table.Expect()
	s.encoder.Precode(jobs.Alone{}, 1)
	s.table.Plan(&replicate.Demand{RoomBits: noLimit, DatagramBits: wire.MaxBytes * 8, Copies: 1}, &s.snapshot)
	s.snapshot.Entities.Write(&s.writer, noLimit)
	s.table.Wrote(wire.Part{Seq: s.seq}, s.snapshot.Entities.Runs)
	s.table.Teach()
	s.snapshot.Status.Write(&s.writer, now, true)
	s.bytes = s.writer.AppendTo(s.bytes[:0])
	return book, s.bytes
}

// A receiver makes the calls of internal/client. It shares nothing with the sender but the game.
type receiver struct {
	game    *schema.Game
	mirror  *predict.Mirror
	receipt wire.Receipt
	reader  bits.Reader
}

func newReceiver(w *state.World) *receiver {
	return &receiver{game: w.Game, mirror: predict.NewMirror(w.Game, w.Settings, new(schema.Pages))}
}

func (c *receiver) read(book, payload []byte) error {
	if book != nil {
		if err := c.mirror.AddBook(book); err != nil {
			return fmt.Errorf("the client refused a book: %w", err)
		}
	}
	c.reader.Reset(payload)
	c.receipt.Read(&c.reader)
	wire.ReadEntities(&c.reader, c.game, c.receipt.Tick, 0, c.mirror)
	c.mirror.Drain(func(*predict.Replica) {})
	if c.reader.Failed() {
		return errors.New("the client could not read the snapshot")
	}
	return nil
}
