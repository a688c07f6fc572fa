package record

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
)

// An adapter intents recorded rows of one type into rows of the game that is watching, which may have
// gained, lost, moved or rescaled fields since.
type adapter struct {
	index    int // of the type in the watching game, or -1 if it has gone
	from, to *schema.Layout
	columns  []int // for each of to's columns, the recorded one, or -1
	lists    []*listAdapter
}

// adapt returns an adapter for each recorded type.
func adapt(recorded, current []*schema.Layout) []adapter {
	adapters := make([]adapter, len(recorded))
	for i, index := range pair(recorded, current, func(l *schema.Layout) string { return l.Name }) {
		if index >= 0 {
			adapters[i] = adaptLayout(recorded[i], current[index])
		}
		adapters[i].index = index
	}
	return adapters
}

func adaptLayout(from, to *schema.Layout) adapter {
	a := adapter{from: from, to: to, columns: pair(to.Columns, from.Columns, func(c schema.Column) string { return c.Name })}
	for _, list := range listsOf(to) {
		a.lists = append(a.lists, adaptList(listsOf(from), list))
	}
	return a
}

// pair returns, for each of these, the place of its namesake among those, or -1. Things that share a
// name, like the columns of one string, pair in order.
func pair[T any](these, those []T, name func(T) string) []int {
	places := map[string][]int{}
	for i, v := range those {
		places[name(v)] = append(places[name(v)], i)
	}
	paired := make([]int, len(these))
	for i, v := range these {
		paired[i] = -1
		if left := places[name(v)]; len(left) > 0 {
			paired[i], places[name(v)] = left[0], left[1:]
		}
	}
	return paired
}

// addLists gives a converted row the contents of its lists.
func (a *adapter) addLists(out []int64, store *schema.Pages, recorded []*schema.Page) {
	for n, column := range a.to.Lists {
		out[column] = a.lists[n].convert(store, recorded)
	}
}

// row converts a row into the memory of out. The result is in range, whatever the file held.
func (a *adapter) row(out, recorded []int64) []int64 {
	out = reuse.Zeros(out, a.to.Width())
	for i, source := range a.columns {
		if source < 0 || i >= a.to.Fields && i != a.to.Teleport {
			continue // a twin is set with its steps
		}
		switch from, to := &a.from.Columns[source], &a.to.Columns[i]; {
		case (from.Text > 0) != (to.Text > 0), from.List != nil, to.List != nil:
		case from.PerUnit == to.PerUnit && from.Exact == to.Exact && from.Twin == 0:
			out[i] = recorded[source]
		default:
			a.to.SetValue(out, i, a.from.Value(recorded, source))
		}
	}
	a.to.Clamp(out, schema.Server)
	return out
}
