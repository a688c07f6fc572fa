package flat

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"io"
	"strings"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/transport"
)

// revision is raised when a call changes its meaning and keeps its types.
const revision = 1

// An Interface is all the calls of one game.
type Interface struct {
	// Game is the name given to hindcast.NewGame.
	Game string
	// Fingerprint stands for every name and layout. A module refuses a call that has another.
	Fingerprint uint32
	// Types has each type after those that it holds.
	Types []*Type
	// Calls are in order of number.
	Calls []*Call
	// Client has the calls on a client itself, less Close, and Parts has the rest.
	Client []*Call
	Parts  []*Part

	probe *probe // of a client that is closed, for the game's definition
}

// The numbers of the calls that every game has in the same place.
const (
	// Check does nothing, and so fails only if the fingerprint is wrong.
	Check = iota
	// Connect takes no client, and returns one.
	Connect
	// Close ends a client, and its handle.
	Close
	// Frame begins a frame.
	Frame
)

// A Part is a kind, an event or another of the things that a game declares.
type Part struct {
	// Name is that of its Go type unless hindcast.Named gave another, and Role what it was declared as, such as "Event".
	Name, Role string
	Calls      []*Call
}

// A Call is one function of the interface.
type Call struct {
	Number    int
	Name, Doc string
	// Args is a struct whose fields are the parameters. Result is nil if there is none.
	Args, Result *Type

	run func(*Exchange, *session) error
	// afterPanic lets it run on a client whose rules have panicked.
	afterPanic bool
}

// A describer builds an interface.
type describer struct {
	catalogue
	out *Interface
	def *schema.Game
}

// Describe lists a game's calls. It closes the definition, as making a client does.
func Describe(g *hindcast.Game) (*Interface, error) {
	p, err := probeOf(g)
	if err != nil {
		return nil, err
	}
	def := p.parts.Game
	d := &describer{catalogue: catalogue{known: map[typeKey]*Type{}}, out: &Interface{Game: def.Name, probe: p}, def: def}
	d.clientCalls()
	d.inputCalls()
	for _, k := range def.Kinds {
		switch {
		case k.IsGrid():
			d.gridCalls(k)
		case k.Singleton:
			d.singletonCalls(k)
		default:
			d.kindCalls(k)
		}
	}
	d.newsCalls()
	d.sendCalls()
	d.transferCalls()
	d.out.Types = d.all
	d.out.Fingerprint = d.out.fingerprint()
	return d.out, nil
}

// A probe rides on a ClientConfig's Rand, and is handed the parts of the client that is made.
type probe struct {
	io.Reader
	parts    host.ClientParts
	joinData func(index int, row []int64) hindcast.Values
}

func (p *probe) TakeParts(parts host.ClientParts, joinData func(int, []int64) hindcast.Values) {
	p.parts = parts
	p.joinData = joinData
}

func probeOf(g *hindcast.Game) (*probe, error) {
	p := &probe{Reader: rand.Reader}
	client, err := hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: nowhere{}, Rand: p})
	if err != nil {
		return nil, err
	}
	return p, client.Close()
}

// nowhere is the endpoint of a client that is never updated.
type nowhere struct{ transport.Endpoint }

func (nowhere) Close() error { return nil }

// add numbers a call.
func (d *describer) add(c Call, params ...Field) *Call {
	c.Number = len(d.out.Calls)
	c.Args = record("", params...)
	d.out.Calls = append(d.out.Calls, &c)
	return &c
}

func (d *describer) addToClient(c Call, params ...Field) {
	d.out.Client = append(d.out.Client, d.add(c, params...))
}

// part begins a part, and returns the function that adds its calls.
func (d *describer) part(l *schema.Layout, role string) func(Call, ...Field) {
	p := &Part{Name: cmp.Or(l.Name, role), Role: role}
	if cell, unnamed := strings.CutPrefix(l.Name, "Grid["); unnamed && role == "Grid" {
		p.Name = strings.TrimSuffix(cell, "]") + "Grid"
	}
	d.out.Parts = append(d.out.Parts, p)
	return func(c Call, params ...Field) { p.Calls = append(p.Calls, d.add(c, params...)) }
}

func param[T any](d *describer, name string) Field {
	return Field{Name: name, Type: builtin[T](&d.catalogue)}
}

func (in *Interface) fingerprint() uint32 {
	h := fnv.New32a()
	fmt.Fprintln(h, revision, in.Game)
	for _, p := range in.Parts {
		fmt.Fprintln(h, p.Name, p.Role, len(p.Calls))
	}
	for _, c := range in.Calls {
		fmt.Fprintln(h, c.Name)
		c.Args.spell(h)
		c.Result.spell(h)
	}
	return h.Sum32()
}

func (t *Type) spell(w io.Writer) {
	if t == nil {
		return
	}
	fmt.Fprintln(w, t.Sort, t.Name, t.Len, t.Values, len(t.Fields))
	t.Elem.spell(w)
	for _, f := range t.Fields {
		fmt.Fprintln(w, f.Name)
		f.Type.spell(w)
	}
}
