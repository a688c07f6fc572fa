package schema

import (
	"hash/fnv"

	"github.com/hindcast/hindcast/internal/base/stored"
)

// An Edition is a version of the descriptor, the canonical bytes that stand for a game's types. The
// handshake compares hashes of them and a recording stores them. An edition only ever adds to the
// one before, and what an edition holds never changes.
type Edition uint8

// The editions.
const (
	FirstEdition Edition = iota + 1
	// SecondEdition adds floats that keep every bit, and which fields are buttons.
	SecondEdition
	// CurrentEdition adds lists, grids, attachments, actions and what a joiner brings.
	CurrentEdition
)

const maxRuleSteps = 1 << 16

// A descriptor writes or reads the description of one game.
type descriptor struct {
	*stored.Coder
	game    *Game
	edition Edition
}

// Describe writes the game's descriptor, or reads one into an empty game.
func (g *Game) Describe(c *stored.Coder, edition Edition) {
	d := descriptor{c, g, edition}
	c.Text(&g.Name)
	c.Text(&g.Version)
	d.layout(&g.Input)
	stored.List(c, &g.Kinds, MaxParts, d.kind)
	if c.Failed() {
		return
	}
	if c.Reading() {
		for i, k := range g.Kinds {
			k.Index = i
		}
	}
	d.steps(&g.Steps)
	stored.List(c, &g.Events, MaxParts, d.event)
	stored.List(c, &g.Effects, MaxParts, d.effect)
	stored.List(c, &g.Requests, MaxParts, d.layout)
	stored.List(c, &g.Messages, MaxParts, d.layout)
	// In the second edition a game with no transfers ends here, at the end of the coder's data.
	if edition > SecondEdition || edition == SecondEdition && len(c.Data()) > 0 {
		stored.List(c, &g.Transfers, MaxParts, d.transfer)
	}
	if edition > SecondEdition {
		stored.List(c, &g.Actions, MaxParts, d.layout)
		stored.List(c, &g.JoinData, MaxParts, d.layout)
	}
}

// CodeKind codes a reference to one of the game's kinds, or nil.
func (g *Game) CodeKind(c *stored.Coder, p **Kind) {
	var n int
	if *p != nil {
		n = (*p).Index + 1
	}
	n = c.Count(n, len(g.Kinds))
	if c.Reading() && n > 0 {
		*p = g.Kinds[n-1]
	}
}

// made returns what p points to, after making it if need be.
func made[T Kind | Layout | List](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}

func (d descriptor) kind(p **Kind) {
	k := made(p)
	d.layout(&k.Layout)
	d.Flags(&k.Rewound, &k.Shared, &k.Latest, &k.Projectile, &k.Singleton)
	if d.edition > FirstEdition {
		d.Flags(&k.Setup)
	}
	if d.edition > SecondEdition {
		for axis := range k.Grid.Size {
			stored.UpTo(d.Coder, &k.Grid.Size[axis], MaxChunks)
		}
		d.Float(&k.Grid.CellSize)
	}
}

func (d descriptor) steps(steps *[]Step) {
	stored.List(d.Coder, steps, maxRuleSteps, func(s *Step) {
		d.Flags(&s.Server)
		d.game.CodeKind(d.Coder, &s.Kind)
	})
}

func (d descriptor) event(t *EventType) {
	d.layout(&t.Layout)
	if d.edition > FirstEdition {
		d.Flags(&t.ConfirmedOnly)
	}
}

func (d descriptor) effect(t *EffectType) {
	d.layout(&t.Layout)
	d.game.CodeKind(d.Coder, &t.Kind)
	if d.edition > SecondEdition {
		d.Flags(&t.AfterSteps)
	}
}

func (d descriptor) transfer(t *TransferType) {
	d.layout(&t.Layout)
	stored.Number(d.Coder, &t.MaxBytes)
	d.Flags(&t.Uploads)
}

func (d descriptor) layout(p **Layout) {
	l := made(p)
	d.Text(&l.Name)
	stored.Near(d.Coder, &l.Position, 0)
	stored.Near(d.Coder, &l.Aim, 0)
	stored.List(d.Coder, &l.Columns, 3*MaxColumns, d.column)
	if d.edition > FirstEdition {
		stored.UpTo(d.Coder, &l.Dims, 3)
		stored.List(d.Coder, &l.Buttons, MaxButtons, func(column *int) { stored.Number(d.Coder, column) })
		d.Flags(&l.HasLook)
	}
	if d.edition > SecondEdition {
		d.Flags(&l.Mount.Attachable)
		stored.UpTo(d.Coder, &l.Mount.Parent, max(l.Width()-1, 0))
		stored.UpTo(d.Coder, &l.Mount.Turns, ByQuat)
		stored.UpTo(d.Coder, &l.Mount.Facing, max(l.Width()-1, 0))
		d.lists(l)
	}
}

func (d descriptor) lists(l *Layout) {
	next := 0
	stored.List(d.Coder, &l.Lists, l.Width(), func(column *int) {
		stored.UpTo(d.Coder, column, l.Width()-1)
		if d.Require(*column >= next) {
			next = *column + 1
			d.list(&l.Columns[*column].List, 1)
		}
	})
	d.Require(d.Failed() || l.checkLists() == nil)
}

func (d descriptor) list(p **List, depth int) {
	l := made(p)
	element := made(&l.Element)
	d.Text(&l.Name)
	stored.UpTo(d.Coder, &l.Max, MaxListValues)
	stored.List(d.Coder, &element.Columns, 3*MaxColumns, d.column)
	stored.List(d.Coder, &l.Nested, MaxColumns, func(nested **List) {
		if d.Require(depth < MaxListDepth) {
			d.list(nested, depth+1)
		}
	})
}

func (d descriptor) column(c *Column) {
	d.Text(&c.Name)
	d.Float(&c.PerUnit)
	stored.Near(d.Coder, &c.Min, 0)
	stored.Near(d.Coder, &c.Max, 0)
	stored.UpTo(d.Coder, &c.Wrap, 32)
	stored.Number(d.Coder, &c.Text)
	stored.UpTo(d.Coder, &c.Audience, Server)
	d.Flags(&c.Signed, &c.Blend, &c.Joined, &c.Keep)
	if d.edition > FirstEdition {
		d.Flags(&c.Exact)
		stored.UpTo(d.Coder, &c.Twin, 3*MaxColumns)
		d.Float(&c.Least)
		d.Float(&c.Most)
	}
	if d.edition > SecondEdition {
		d.Flags(&c.Onward)
		stored.UpTo(d.Coder, &c.Gate.Length, MaxColumns) // with the names, that says its place too
	}
}

// A Part is one piece of a descriptor, under a name that a game's programmer would know it by.
type Part struct {
	Name string
	Hash uint64
}

// Parts hashes the descriptor piece by piece, so that a difference between two games can be named.
func (g *Game) Parts() (parts []Part) {
	var c stored.Coder
	d := descriptor{&c, g, CurrentEdition}
	cut := func(name string) {
		h := fnv.New64a()
		h.Write(c.Data())
		parts = append(parts, Part{name, h.Sum64()})
		c = stored.Coder{}
	}
	d.layout(&g.Input)
	cut("input " + g.Input.Name)
	for _, k := range g.Kinds {
		d.kind(&k)
		cut(k.Sort() + " " + k.Layout.Name)
	}
	for _, t := range g.Events {
		d.event(&t)
		cut("event " + t.Layout.Name)
	}
	for _, t := range g.Effects {
		d.effect(&t)
		cut("effect " + t.Layout.Name)
	}
	for _, l := range g.Requests {
		d.layout(&l)
		cut("request " + l.Name)
	}
	for _, l := range g.Messages {
		d.layout(&l)
		cut("message " + l.Name)
	}
	for _, t := range g.Transfers {
		d.transfer(&t)
		cut("transfer " + t.Layout.Name)
	}
	for _, l := range g.Actions {
		d.layout(&l)
		cut("action " + l.Name)
	}
	for _, l := range g.JoinData {
		d.layout(&l)
		cut("join data " + l.Name)
	}
	d.steps(&g.Steps)
	cut("the order of steps")
	return parts
}

// Sort is what the game declared: a "kind", or a "singleton", which a setup is too.
func (o *KindOptions) Sort() string {
	if o.Singleton {
		return "singleton"
	}
	return "kind"
}
