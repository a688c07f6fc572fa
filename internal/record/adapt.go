package record

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
)

// An adapter turns recorded rows of one type into rows of the game that is watching, which may have
// gained, lost, moved or rescaled fields since.
type adapter struct {
	index    int // of the type in the watching game, or -1 if it has gone
	from, to *schema.Layout
	columns  []int // for each of to's columns, the recorded one, or -1
	lists    []*listAdapter
}

// adaptLayout takes the recorded name of each field that has one. The columns of one field, such as a
// float and its twin, pair in order.
func adaptLayout(from, to *schema.Layout, sources map[string]string) adapter {
	a := adapter{from: from, to: to, columns: make([]int, to.Width())}
	places := map[string][]int{}
	for i, c := range from.Columns {
		places[c.Name] = append(places[c.Name], i)
	}
	for i, c := range to.Columns {
		a.columns[i] = -1
		source, found := sources[c.Name]
		if left := places[source]; found && len(left) > 0 {
			a.columns[i], places[source] = left[0], left[1:]
		}
	}
	for _, list := range listsOf(to) {
		a.lists = append(a.lists, adaptList(listsOf(from), list, sources))
	}
	return a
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
	for i := 0; i < len(a.columns); i++ {
		source := a.columns[i]
		if source < 0 || i >= a.to.Fields && i != a.to.Teleport {
			continue // a twin is set with its steps
		}
		switch from, to := &a.from.Columns[source], &a.to.Columns[i]; {
		case (from.Text > 0) != (to.Text > 0), from.List != nil, to.List != nil:
		case to.Text > 0:
			schema.CopyText(a.to, out, i, a.from, recorded, source)
			i += to.Text
		case from.PerUnit == to.PerUnit && from.Exact == to.Exact && from.Twin == 0:
			out[i] = recorded[source]
		default:
			a.to.SetValue(out, i, a.from.Value(recorded, source))
		}
	}
	a.to.Clamp(out, schema.Server)
	return out
}
