package state

import (
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// Bounds on a checkpoint.
const (
	// MaxCheckpointCost is the memory that one may take once it is read.
	MaxCheckpointCost = 512 << 20
	maxSeats          = 1 << 13
)

// A Checkpoint writes a server's world between two ticks, or reads it into an empty one of the same game and
// settings. Whatever a later tick can depend on is in it: history and the dead too, for the sake of rewinds.
type Checkpoint struct {
	*stored.Coder
	writer *Writer
	world  *World
	// pages has the lists that have been spelled out, and numbers their places there, from 1.
	pages   []listPage
	numbers map[listPage]int
	cost    int
}

type listPage struct {
	list   *schema.List
	handle int64
}

// NewCheckpoint codes the world, and returns the means to code more rows of it.
func NewCheckpoint(w *Writer, coder *stored.Coder) *Checkpoint {
	world := w.World
	c := &Checkpoint{Coder: coder, writer: w, world: world, numbers: map[listPage]int{}}
	stored.Number(coder, &world.Now)
	stored.Near(coder, &world.MapTick, world.Now)
	c.Require(world.First <= world.MapTick && world.MapTick <= world.Now)
	for _, k := range world.Game.Kinds {
		c.population(k, &world.kinds[k.Index])
	}
	c.entities(nil, world.dead.entities, func(e *Entity) {
		c.Require(!e.Alive())
		world.dead.entities = append(world.dead.entities, e)
		world.dead.noteBuried()
	})
	c.seats()
	return c
}

// settle moves what has been charged to the checkpoint's own account, which is larger than one structure's.
func (c *Checkpoint) settle() bool {
	c.cost += c.TakeCost()
	return c.Require(c.cost <= MaxCheckpointCost)
}

func (c *Checkpoint) population(k *schema.Kind, p *population) {
	stored.UpTo(c.Coder, &p.horizon, c.world.Horizon.Long)
	c.entities(k, p.all.sorted(), func(e *Entity) {
		c.Require(e.Alive())
		p.add(e)
		c.writer.Stir(e)
		c.world.changes.Touched = append(c.world.changes.Touched, e)
	})
	p.all.sorted()
	p.owned.sorted()
	p.spawned = 0
	// A later entity takes over the memory of a free one, and with it the size of its track.
	for i := range c.Count(len(p.free), MaxEntities) {
		if c.Reading() {
			p.free = append(p.free, c.newEntity(k))
		}
		emptied := p.free[i].Track
		emptied.Truncate(-Never)
		c.track(&emptied, k.Layout)
		if c.Reading() {
			p.free[i].Track = emptied
		}
		if !c.settle() {
			return
		}
	}
}

func (c *Checkpoint) newEntity(k *schema.Kind) *Entity {
	e := indexNewEntity(c.world, k.Layout.Width(), c.world.Now)
	e.Kind = k
	return e
}

// entities codes a list of one kind, or with nil of any, and gives each that it reads to keep.
func (c *Checkpoint) entities(of *schema.Kind, list []*Entity, keep func(*Entity)) {
	var last ID
	for i := range c.Count(len(list), MaxEntities) {
		var e *Entity
		k := of
		if !c.Reading() {
			e, k = list[i], list[i].Kind
		}
		if of == nil {
			c.world.Game.CodeKind(c.Coder, &k)
		}
		if !c.Require(k != nil) {
			return
		}
		if c.Reading() {
			e = c.newEntity(k)
		}
		stored.Near(c.Coder, &e.ID, last)
		last = e.ID
		c.entity(e)
		if !c.settle() {
			return
		}
		if c.Reading() && c.Require(e.ID != 0 && c.world.byID[e.ID] == nil && !c.world.Full()) {
			c.world.byID[e.ID] = e
			keep(e)
		}
	}
}

func (c *Checkpoint) entity(e *Entity) {
	stored.Number(c.Coder, &e.Owner)
	stored.Number(c.Coder, &e.Group)
	stored.UpTo(c.Coder, &e.Motion, CaughtUp)
	stored.UpTo(c.Coder, &e.Origin, Unpredicted)
	stored.Number(c.Coder, &e.recalls)
	stored.Near(c.Coder, &e.Spawned, c.world.Now)
	stored.Near(c.Coder, &e.Born, e.Spawned)
	stored.Near(c.Coder, &e.Died, Never)
	stored.Number(c.Coder, &e.Press)
	stored.Number(c.Coder, &e.Shooter)
	c.track(&e.Track, e.Kind.Layout)
	c.values(e.Row, e.Track.Newest().Row, e.Kind.Layout)
}

func (c *Checkpoint) track(t *history.Track, l *schema.Layout) {
	const entityBytes = 256
	c.Charge(entityBytes + 8*l.Width())
	t.Checkpoint(c.Coder, &c.writer.history, l.Width(), c.mostSamples(), func(row, last []int64) { c.values(row, last, l) })
}

func (c *Checkpoint) mostSamples() int { return int(c.world.Horizon.Long) + 2 }

// Row writes a row, or reads one into new memory.
func (c *Checkpoint) Row(p *[]int64, l *schema.Layout) {
	if c.Reading() {
		*p = make([]int64, l.Width())
	}
	if c.Charge(8 * l.Width()) {
		c.values(*p, nil, l)
	}
	c.settle()
}

// values codes a row against another, or nil. What it reads is in range.
func (c *Checkpoint) values(row, base []int64, l *schema.Layout) {
	for i := range l.Columns {
		switch list := l.Columns[i].List; {
		case list != nil:
			c.page(&row[i], list)
		case base != nil:
			stored.Near(c.Coder, &row[i], base[i])
		default:
			stored.Near(c.Coder, &row[i], 0)
		}
	}
	if c.Reading() {
		l.Clamp(row, schema.Server)
	}
}

// page codes a list by its number, or the first time as 0 and its contents.
func (c *Checkpoint) page(handle *int64, l *schema.List) {
	if number := c.Count(c.numbers[listPage{l, *handle}], len(c.pages)); number > 0 {
		if c.Require(c.pages[number-1].list == l) {
			*handle = c.pages[number-1].handle
		}
		return
	}
	page := c.world.Pages.Find(*handle)
	n := c.Count(page.Len(), l.Max)
	if !c.Charge(stored.ItemCost+8*n*max(l.Width(), 1)) || !c.settle() {
		return
	}
	values := make([]int64, n*l.Width())
	if page != nil {
		copy(values, page.Values)
	}
	for i := range n {
		element := values[i*l.Width():]
		c.values(element, nil, l.Element)
		for j, nested := range l.Nested {
			c.page(&element[l.Element.Width()+j], nested)
		}
	}
	if c.Reading() {
		*handle = c.world.Pages.Add(l, n, values)
	}
	c.pages = append(c.pages, listPage{l, *handle})
	c.numbers[listPage{l, *handle}] = len(c.pages)
}

func (c *Checkpoint) seats() {
	w := c.world
	var last Player
	for i := range c.Count(len(w.Seats), maxSeats) {
		var who Player
		if !c.Reading() {
			who = w.Seats[i].ID
		}
		stored.Number(c.Coder, &who)
		if !c.Require(who > last) {
			return
		}
		last = who
		if c.Reading() {
			c.writer.AddSeat(who, "", "", Applied{}).log = history.Track{}
		}
		c.seat(w.Seats[i])
		c.settle()
	}
	for _, s := range w.Seats {
		c.viewed(s)
	}
}

func (c *Checkpoint) viewed(s *Seat) {
	var who Player
	if s.Viewed != nil {
		who = s.Viewed.ID
	}
	stored.Number(c.Coder, &who)
	viewed := c.world.Seat(who)
	for link := viewed; link != nil; link = link.Viewed {
		if !c.Require(link != s) {
			return
		}
	}
	s.Viewed = viewed
}

func (c *Checkpoint) seat(s *Seat) {
	game := c.world.Game
	c.Text(&s.Name)
	c.Text(&s.Identity)
	c.Text(&s.KickReason)
	stored.List(c.Coder, &s.JoinData, 2*len(game.JoinData), c.given)
	stored.List(c.Coder, &s.Groups, MaxGroups, func(g *Group) { stored.Number(c.Coder, g) })
	stored.UpTo(c.Coder, &s.Presence, Bot)
	stored.Number(c.Coder, &s.Watch)
	stored.List(c.Coder, &s.Centres, MaxCentres, func(id *ID) { stored.Number(c.Coder, id) })
	stored.Number(c.Coder, &s.Touched)
	stored.Number(c.Coder, &s.Resynced)
	s.before.Checkpoint(c.Coder)
	s.applied.Look.Checkpoint(c.Coder)
	stored.Number(c.Coder, &s.applied.Press)
	s.log.Checkpoint(c.Coder, nil, 3, c.mostSamples(), func(row, _ []int64) {
		for i := range row {
			stored.Number(c.Coder, &row[i])
		}
	})
	c.Require(s.log.Len() > 0)
	if s.Presence == Bot { // anyone else's is replaced as the next tick begins
		s.Intent.Command.Checkpoint(c.Coder, game.Input, c.Row)
	}
	driven := s.Driver != nil
	c.Flags(&driven, &s.Private, &s.Kicked)
	if driven && c.Reading() {
		s.Driver = input.NewDriver(game.Input, c.world.Rate, 0)
	}
	if driven {
		s.Driver.Checkpoint(c.Coder, game.Actions, c.Row)
	}
}

func (c *Checkpoint) given(g *Given) {
	types := c.world.Game.JoinData
	stored.UpTo(c.Coder, &g.Type, len(types)-1)
	stored.UpTo(c.Coder, &g.By, ByServer)
	if !c.Failed() {
		c.Row(&g.Row, types[g.Type]) // join data has no lists
	}
}
