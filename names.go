package hindcast

import (
	"unicode"

	"github.com/hindcast/hindcast/internal/schema"
)

// A Handle is what [Named] takes: a [Kind], [Singleton], [Setup], [Grid], [Volume], [Event], [Effect], [Action],
// [Request], [Message], [Transfer], [Killcam], [JoinData], [Outbox] or [Input].
type Handle interface{ declared() *part }

// Named gives a type a name of its own in place of its struct's, and returns its handle. Recordings, saves
// and tools know it by that name, whatever becomes of the struct. A recording or save that lacks the name is
// searched for each former name in turn.
//
//	kills := hindcast.Named("Kill", hindcast.NewEvent[Blow](game))
//	crates := hindcast.Named("Crate", hindcast.NewKind[Crate](game), "Box")
//
// If two types use the same struct, name them, as nothing else tells them apart. In data stored before they had
// names, they are called "Blow#1", "Blow#2" and so on, in the order of their declaration.
func Named[H Handle](name string, handle H, formerly ...string) H {
	handle.declared().rename(name, formerly)
	return handle
}

func (p *part) rename(name string, formerly []string) {
	p.game.mustBeOpen()
	for i, r := range name {
		if !unicode.IsLetter(r) && (i == 0 || r != '_' && !unicode.IsDigit(r)) {
			p.game.fail("%s cannot be named %q: a name is a letter, then letters, digits and underscores", p.layout.Name, name)
			return
		}
	}
	if name == "" {
		p.game.fail("%s cannot be given an empty name", p.layout.Name)
		return
	}
	schema.Rename(p.layout, name, formerly)
}

func (k *Kind[T]) declared() *part      { return k.part }
func (s *Singleton[T]) declared() *part { return s.kind.part }
func (s *Setup[S, R]) declared() *part  { return s.value.kind.part }
func (g *Grid[T]) declared() *part      { return g.volume.chunks.part }
func (v *Volume[T]) declared() *part    { return v.chunks.part }
func (e *Event[T]) declared() *part     { return e.part }
func (e *Effect[V]) declared() *part    { return e.part }
func (a *Action[T]) declared() *part    { return a.part }
func (r *Request[T]) declared() *part   { return r.part }
func (m *Message[T]) declared() *part   { return m.part }
func (t *Transfer[T]) declared() *part  { return t.part }
func (k *Killcam[T]) declared() *part   { return k.transfer.part }
func (j *JoinData[T]) declared() *part  { return j.part }
func (i *Input[T]) declared() *part     { return i.part }
