package flat

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/hindcast/hindcast"
)

// A Dialer fills in a config's Endpoint, and whatever else the address of a server says.
type Dialer func(Options, *hindcast.ClientConfig) error

// A Module runs one game's calls. It is safe for concurrent use.
type Module struct {
	game    *hindcast.Game
	calls   *Interface
	dial    Dialer
	refusal error // of the game's definition

	mu         sync.Mutex
	sessions   map[uint32]*session
	lastHandle uint32
}

// An Exchange is the memory of one call. A caller may use it again for the next.
type Exchange struct {
	// Args starts with the struct of the call's parameters.
	Args []byte
	// Pointers says that the texts and lists in it are given by their addresses, and not by their
	// offsets in Args.
	Pointers bool
	// Base is added to the offset of each text and list in Result.
	Base uint64
	// Room is the most bytes that the caller can take.
	Room int

	// Result starts with the value, and goes on with its texts and lists. After a failure it is the message.
	Result []byte
	// Needed is the room that the result takes, or would have.
	Needed int

	module  *Module
	call    *Call
	handle  uint32
	buttons []bool
}

// NewModule returns a game's module. If the definition has a mistake, every call returns that.
func NewModule(g *hindcast.Game, dial Dialer) *Module {
	m := &Module{game: g, dial: dial, sessions: map[uint32]*session{}}
	m.calls, m.refusal = Describe(g)
	return m
}

// Call runs the call of a number on the client of a handle. It never panics.
func (m *Module) Call(fingerprint, handle, number uint32, x *Exchange) Code {
	x.Result = x.Result[:0]
	x.Needed = 0
	x.buttons = x.buttons[:0]
	x.module = m
	x.handle = handle
	err := m.run(fingerprint, number, x)
	if err == nil {
		return 0
	}
	x.Result = append(x.Result[:0], strings.TrimPrefix(err.Error(), "hindcast: ")...)
	return codeOf(err)
}

func (m *Module) run(fingerprint, number uint32, x *Exchange) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = panicError(thrown)
		}
	}()
	if err := m.admit(fingerprint, number, x); err != nil {
		return err
	}
	if number == Check || number == Connect || number == Close {
		err = x.call.run(x, nil)
	} else {
		err = m.runOnClient(x)
	}
	if err != nil {
		return err
	}
	return x.fits(len(x.Result))
}

// admit checks all that can be checked before a call has any effect. Those with effects have results of a fixed size.
func (m *Module) admit(fingerprint, number uint32, x *Exchange) error {
	switch {
	case m == nil:
		return &Error{Failed, "this module has no game: call front.Export from an init function"}
	case m.refusal != nil:
		return m.refusal
	case fingerprint != m.calls.Fingerprint:
		return &Error{Mismatch, fmt.Sprintf("these bindings (%08x) do not match this module of %s (%08x); write both again from the same rules",
			fingerprint, m.calls.Game, m.calls.Fingerprint)}
	case number >= uint32(len(m.calls.Calls)):
		return &Error{BadArgument, fmt.Sprint("there is no call ", number)}
	}
	x.call = m.calls.Calls[number]
	if args := x.call.Args; len(args.Fields) > 0 && len(x.Args) < args.Size {
		return &Error{BadArgument, fmt.Sprintf("the arguments of %s have %d bytes, and need %d", x.call.Name, len(x.Args), args.Size)}
	}
	result := x.call.Result
	if result == nil {
		return nil
	}
	x.reserve(result.Size)
	if result.Refers() {
		return nil
	}
	x.Result = x.Result[:result.Size]
	return x.fits(result.Size)
}

func (x *Exchange) fits(size int) error {
	x.Needed = size
	if size > x.Room {
		return &Error{ShortBuffer, fmt.Sprintf("the result of %s takes %d bytes, and there is room for %d", x.call.Name, size, x.Room)}
	}
	return nil
}

func (m *Module) runOnClient(x *Exchange) error {
	m.mu.Lock()
	s := m.sessions[x.handle]
	m.mu.Unlock()
	if s == nil {
		return staleHandle(x.handle)
	}
	return s.run(x)
}

func staleHandle(handle uint32) error {
	return &Error{StaleHandle, fmt.Sprintf("client %d has been closed, or never was", handle)}
}

func panicError(thrown any) *Error {
	return &Error{Panicked, fmt.Sprint("the rules panicked: ", thrown)}
}

// keep gives a session a handle, which no other will ever have.
func (m *Module) keep(s *session) (handle uint32, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lastHandle == math.MaxUint32 {
		return 0, false
	}
	m.lastHandle++
	m.sessions[m.lastHandle] = s
	return m.lastHandle, true
}

func (m *Module) close(handle uint32) error {
	m.mu.Lock()
	s := m.sessions[handle]
	delete(m.sessions, handle)
	m.mu.Unlock()
	if s == nil {
		return staleHandle(handle)
	}
	s.close()
	return nil
}
