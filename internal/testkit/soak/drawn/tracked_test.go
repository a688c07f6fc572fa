package drawn

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A versioned is the struct of a kind that has no private fields.
type versioned interface {
	comparable
	version() uint16
	place() geom.Vec2
}

// A tracked is a kind of few entities, of which the books keep every value.
type tracked[T versioned] struct {
	class
	match    *match
	kind     *hindcast.Kind[T]
	versions map[hindcast.ID][]T
}

func newTracked[T versioned](m *match, c class, options ...hindcast.KindOption) *tracked[T] {
	return &tracked[T]{class: c, match: m, kind: hindcast.NewKind[T](m.game, options...), versions: map[hindcast.ID][]T{}}
}

func (k *tracked[T]) spawn(t *hindcast.Tick, v T, owner hindcast.PlayerID) *entry {
	id := k.kind.Spawn(t, v, hindcast.OwnedBy(owner))
	k.versions[id] = []T{v}
	e := k.match.ledger.add(&k.class, id, k.match.player(owner), 0, v.place())
	if t.IsBot(owner) {
		e.bot = owner
	}
	return e
}

// changed enters an entity's next version, if it is the server's.
func (k *tracked[T]) changed(t *hindcast.Tick, id hindcast.ID, v T) {
	if onServer(t) {
		k.versions[id] = append(k.versions[id], v)
		k.match.ledger.byID[id].change(t.Now(), v.place())
	}
}

type exactCopy[T comparable] struct{ got, truth T }

func (c exactCopy[T]) is(access) bool { return c.got == c.truth }

func (k *tracked[T]) frame(p *player, v *hindcast.View) {
	m := k.match
	if !p.auditing {
		return
	}
	for id, got := range k.kind.All(p.newest()) {
		if e := m.ledger.holds(p, id, int(got.version())); e != nil {
			m.ledger.verify(p, e, exactCopy[T]{got, k.versions[id][got.version()]})
		}
	}
	for id := range k.kind.All(v) {
		m.ledger.draws(p, id)
	}
}

func (k *tracked[T]) owed(*player) string { return "" } // the ledger has them
