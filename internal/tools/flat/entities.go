package flat

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

type entityHead struct {
	ID     hindcast.ID
	Parent hindcast.ID       `doc:"The entity that it is attached to, or zero."`
	Owner  hindcast.PlayerID `doc:"Zero is nobody."`
}

type departure struct {
	ID      hindcast.ID
	Removed bool `doc:"It is gone for good. Otherwise it is hidden, and may return."`
}

// A kindReader reads one kind from a frame.
type kindReader struct {
	kind             *schema.Kind
	value, entity    *Type
	optional, leaver *Type
}

func (d *describer) kindCalls(k *schema.Kind) {
	r := &kindReader{kind: k, value: d.game(k.Layout.Type, "Kind"), leaver: builtin[departure](&d.catalogue)}
	r.entity = wrapper[entityHead](&d.catalogue, "Entity", r.value, Field{Name: "Value", Type: r.value})
	r.optional = d.optional(r.entity)
	add := d.part(k.Layout, "Kind")
	add(Call{Name: "All", Doc: "Returns the frame's entities of this kind, in order of id.", Result: d.list(r.entity), run: r.all})
	add(Call{Name: "Get", Doc: "Returns one entity, if the frame has it.", Result: r.optional, run: r.get}, param[hindcast.ID](d, "ID"))
	add(Call{Name: "OwnedBy", Doc: "Returns the first entity that a player owns, if the frame has one.", Result: r.optional, run: r.ownedBy},
		param[hindcast.PlayerID](d, "Player"))
	add(Call{Name: "Departures", Doc: "Returns the entities that have left the screen with this frame.", Result: d.list(r.leaver), run: r.departures})
}

// count returns the number of items in a table.
func count(table *view.Table) (n int) {
	for place := (view.Cursor{}); table.Next(&place) != nil; {
		n++
	}
	return n
}

func (r *kindReader) all(x *Exchange, s *session) error {
	table, value := s.frame.Picture.Table(r.kind), s.scratch(r.kind.Layout, r.value)
	at := x.putList(0, count(table), r.entity.Size)
	var place view.Cursor
	for item := table.Next(&place); item != nil; item = table.Next(&place) {
		r.put(x, at, value, table, item)
		at += r.entity.Size
	}
	return nil
}

// put writes an entity. Its head is written word by word, which in WebAssembly is much faster than a copy.
func (r *kindReader) put(x *Exchange, at int, value *scratch, table *view.Table, item *view.Item) {
	x.putWord(at, uint64(item.ID))
	x.putWord(at+8, uint64(state.ParentIn(r.kind.Layout, table.Row(item)).ID()))
	x.putWord(at+16, uint64(item.Owner))
	x.put(r.value, at+r.entity.last(0).Offset, value.fromPicture(table, item))
}

// putFound writes an optional entity.
func (r *kindReader) putFound(x *Exchange, s *session, table *view.Table, item *view.Item) {
	if item != nil {
		x.Result[0] = 1
		r.put(x, r.optional.last(0).Offset, s.scratch(r.kind.Layout, r.value), table, item)
	}
}

func (r *kindReader) get(x *Exchange, s *session) error {
	table := s.frame.Picture.Table(r.kind)
	r.putFound(x, s, table, table.Find(state.ID(x.word(0))))
	return nil
}

func (r *kindReader) ownedBy(x *Exchange, s *session) error {
	table, who := s.frame.Picture.Table(r.kind), state.Player(x.word(0))
	var place view.Cursor
	item := table.Next(&place)
	for item != nil && (item.Owner != who || who == 0) {
		item = table.Next(&place)
	}
	r.putFound(x, s, table, item)
	return nil
}

func (r *kindReader) departures(x *Exchange, s *session) error {
	putChosen(x, r.leaver, s.frame.Departures, func(d *view.Departure) bool { return d.Kind == r.kind }, func(at int, d *view.Departure) {
		putValue(x, r.leaver, at, &departure{hindcast.ID(d.ID), d.Removed})
	})
	return nil
}

// putChosen writes, as the result, a list of those items that are wanted.
func putChosen[T any](x *Exchange, elem *Type, items []T, wanted func(*T) bool, put func(at int, item *T)) {
	n := 0
	for i := range items {
		if wanted(&items[i]) {
			n++
		}
	}
	at := x.putList(0, n, elem.Size)
	for i := range items {
		if wanted(&items[i]) {
			put(at, &items[i])
			at += elem.Size
		}
	}
}

func (d *describer) singletonCalls(k *schema.Kind) {
	value, role := d.game(k.Layout.Type, "Singleton"), "Singleton"
	if k.Setup {
		role = "Setup"
	}
	d.part(k.Layout, role)(Call{Name: "Get", Doc: "Returns the value. Before the first snapshot it is the one that the game declared.", Result: value,
		run: func(x *Exchange, s *session) error {
			table, found := s.frame.Picture.Table(k), k.First.UnsafePointer()
			if item := table.Next(&view.Cursor{}); item != nil {
				found = s.scratch(k.Layout, value).fromPicture(table, item)
			}
			x.put(value, 0, found)
			return nil
		}})
}
