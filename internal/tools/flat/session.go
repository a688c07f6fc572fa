package flat

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/transport/degrade"
)

// Options are the arguments of Connect.
type Options struct {
	Server    string `doc:"Natively, an invite or a host:port, by default 127.0.0.1:7777. In a browser, the URL of the server's /connect, by default beside the page, or an invite through a rendezvous service."`
	Name      string
	Room      string
	Password  string
	Ticket    string
	Link      string        `doc:"A simulated bad link, such as rtt=150ms,loss=5%."`
	Transport string        `doc:"In a browser, webtransport or websocket, to try only that. With a rendezvous service, relay, to hide the player's address."`
	Timeout   time.Duration `doc:"How long the server may be silent: by default 10 s, and in a browser 30 s."`
	Reconnect time.Duration `doc:"How long to try to come back: by default 60 s, and not at all if negative."`
	Tuning    hindcast.Tuning
}

// A session is one client, and what its calls keep.
type session struct {
	host.ClientParts
	client *hindcast.Client
	frame  *view.Frame
	link   *degrade.Endpoint
	stop   context.CancelFunc
	ended  chan struct{} // once the client's goroutine has
	thrown atomic.Pointer[Error]

	mistakes []string // under Guard

	mu        sync.Mutex // held during a call
	scratches map[*schema.Layout]*scratch
}

// A scratch is a Go value of one of the game's types. Rows become values through the same binder as
// in a Go client, so a front end reads exactly what that would.
type scratch struct {
	value   reflect.Value
	pointer unsafe.Pointer
	binder  *schema.Binder
	arena   schema.Arena
	row     []int64
}

func newScratch(l *schema.Layout, t *Type) *scratch {
	p := reflect.New(t.goType)
	s := &scratch{value: p.Elem(), pointer: p.UnsafePointer(), binder: l.Bind(p), row: l.Zero()}
	s.binder.UseArena(&s.arena)
	s.binder.LendTexts()
	return s
}

func (s *session) scratch(l *schema.Layout, t *Type) *scratch {
	found := s.scratches[l]
	if found == nil {
		found = newScratch(l, t)
		found.binder.UsePages(s.Core.Pages())
		s.scratches[l] = found
	}
	return found
}

// fromRow returns the value of an event's or a message's row.
func (s *scratch) fromRow(row []int64) unsafe.Pointer {
	s.binder.Store(row)
	return s.pointer
}

// fromPicture returns the value of an entity in a frame.
func (s *scratch) fromPicture(table *view.Table, item *view.Item) unsafe.Pointer {
	s.arena.Reset()
	table.Store(s.binder, item)
	return s.pointer
}

// toRow rounds the value into the row, and returns what its fields could not hold.
func (s *scratch) toRow(l *schema.Layout) schema.Fault {
	clear(s.row)
	s.binder.Load(s.row)
	l.Clamp(s.row, schema.Server)
	return s.binder.Fault()
}

func connect(x *Exchange, _ *session) error {
	m := x.module
	options, err := takeParam[Options](x, 0)
	if err != nil {
		return err
	}
	joinData, err := takeJoinData(x, m.calls.probe)
	if err != nil {
		return err
	}
	s, err := m.open(options, joinData)
	if err != nil {
		return err
	}
	handle, ok := m.keep(s)
	if !ok {
		s.close()
		return errors.New("every handle has been used")
	}
	binary.LittleEndian.PutUint32(x.Result, handle)
	return nil
}

// takeJoinData reads the parameters that follow the options.
func takeJoinData(x *Exchange, p *probe) (data hindcast.Values, err error) {
	for i, l := range p.parts.Game.JoinData {
		t, b := x.param(1 + i)
		if b[0] == 0 {
			continue
		}
		s := newScratch(l, t.Elem)
		if err := x.take(t.Elem, b[t.last(0).Offset:], s.value); err != nil {
			return data, err
		}
		if err := p.parts.Explain(l, s.toRow(l)); err != nil {
			return data, err
		}
		data = data.And(p.joinData(i, s.row))
	}
	return data, nil
}

func (m *Module) open(o Options, joinData hindcast.Values) (*session, error) {
	s := &session{ended: make(chan struct{}), scratches: map[*schema.Layout]*scratch{}}
	p := &probe{Reader: rand.Reader}
	config := hindcast.ClientConfig{Name: o.Name, Room: o.Room, Password: o.Password, Timeout: o.Timeout, Reconnect: o.Reconnect,
		JoinData: joinData, Tuning: o.Tuning, OnMistake: s.noteMistake, Rand: p}
	if o.Ticket != "" {
		config.Ticket = func(context.Context) (string, error) { return o.Ticket, nil }
	}
	err := m.dial(o, &config)
	if err != nil {
		return nil, err
	}
	s.link, err = degrade.Wrap(config.Endpoint, o.Link)
	if err != nil {
		return nil, errors.Join(err, config.Endpoint.Close())
	}
	config.Endpoint = s.link
	s.client, err = hindcast.NewClient(m.game, config)
	if err != nil {
		return nil, errors.Join(err, s.link.Close())
	}
	s.ClientParts = p.parts
	s.frame = s.Frame()
	s.frame.Picture.Reset(s.Game, 0, 0, 0) // so that a read before the first frame finds nothing
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	go s.keepUpdated(ctx)
	return s, nil
}

func (s *session) noteMistake(err error) {
	log.Print(err)
	s.mistakes = append(s.mistakes, err.Error())
}

// keepUpdated sends each command as it closes, and keeps the client in the match while no frames are drawn.
func (s *session) keepUpdated(ctx context.Context) {
	defer close(s.ended)
	defer func() {
		if thrown := recover(); thrown != nil {
			_ = s.fail(thrown) // the next call returns it
		}
	}()
	_ = s.client.Run(ctx) // the status has it
}

// fail gives up a client whose state a panic may have left half changed.
func (s *session) fail(thrown any) *Error {
	if s.thrown.CompareAndSwap(nil, panicError(thrown)) {
		log.Printf("hindcast: %v\n%s", s.thrown.Load(), debug.Stack())
	}
	s.leave()
	return s.thrown.Load()
}

// leave frees the player's seat if that can still be done, and the socket in any case.
func (s *session) leave() {
	defer func() {
		if recover() != nil {
			_ = s.link.Close()
		}
	}()
	_ = s.client.Close()
}

func (s *session) run(x *Exchange) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if thrown := s.thrown.Load(); thrown != nil && !x.call.afterPanic {
		return thrown
	}
	defer func() {
		if thrown := recover(); thrown != nil {
			err = s.fail(thrown)
		}
	}()
	return x.call.run(x, s)
}

// close returns once the client has said goodbye and its goroutine has ended.
func (s *session) close() {
	s.stop()
	<-s.ended
}

func (s *session) locked(f func()) { s.Guard.Do(host.OfClient, f) }

type clientStatus struct {
	State    hindcast.State
	Reason   hindcast.Reason `doc:"Why it is closed or reconnecting."`
	Message  string          `doc:"The reason in words, with what the server added."`
	Mistakes []string        `doc:"What reports of input have lost, such as a NaN, once for each field."`
}

func (s *session) status() clientStatus {
	status := clientStatus{State: s.client.State()}
	s.locked(func() { status.Mistakes = slices.Clip(s.mistakes) })
	if thrown := s.thrown.Load(); thrown != nil {
		status.State = hindcast.StateClosed
		status.Reason = hindcast.ReasonInternal
		status.Message = thrown.Message
	} else if why, ok := errors.AsType[hindcast.Disconnect](s.client.Err()); ok {
		status.Reason = why.Reason
		status.Message = why.Error()
	}
	return status
}
