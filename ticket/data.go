package ticket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hindcast/hindcast"
)

// A Member is one member of the object in a ticket's data claim. Make it with [Into].
type Member struct {
	name   string
	decode func(json.RawMessage) (hindcast.Values, error)
}

// Into makes the member with a name the player's join data of one type. It is read by package encoding/json.
// A ticket is refused if the member has a field that T lacks, or a value outside T's net tags.
func Into[T any](name string, data *hindcast.JoinData[T]) Member {
	return Member{name, func(raw json.RawMessage) (hindcast.Values, error) {
		var v T
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&v); err != nil {
			return hindcast.Values{}, err
		}
		values := data.With(v)
		return values, values.Err()
	}}
}

// joinData decodes a ticket's data claim.
func (c *Checker) joinData(claim string) (all hindcast.Values, err error) {
	if claim == "" {
		return all, nil
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(claim), &object); err != nil {
		return all, fmt.Errorf("%w: its data: %w", errInvalid, err)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		i := slices.IndexFunc(c.members, func(m Member) bool { return m.name == name })
		if i < 0 {
			return all, fmt.Errorf("%w: its data has %.32q, which this server does not take", errInvalid, name)
		}
		values, err := c.members[i].decode(object[name])
		if err != nil {
			return all, fmt.Errorf("%w: its data %.32q: %w", errInvalid, name, err)
		}
		all = all.And(values)
	}
	return all, nil
}
