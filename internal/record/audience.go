package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Find returns the entity of a recorded kind with an id, or nil.
func (f *Frame) Find(k *schema.Kind, id state.ID) *Entity {
	all := f.Kinds[k.Index]
	if i, ok := slices.BinarySearchFunc(all, id, func(e Entity, id state.ID) int { return cmp.Compare(e.ID, id) }); ok {
		return &all[i]
	}
	return nil
}

// AudienceOf is the narrowest audience of an entity, of a recorded kind, that the player of the last Draw is in.
func (s *Screen) AudienceOf(k *schema.Kind, id state.ID) schema.Audience {
	e := s.frame(s.present, s.shown.own.Tick()).Find(k, id)
	if e == nil {
		return schema.Everyone
	}
	return s.viewer.Audience(e.Owner, e.Group)
}
