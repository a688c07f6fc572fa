package record

import "github.com/hindcast/hindcast/internal/schema"

// maxConverted bounds the pages whose conversions an adapter remembers.
const maxConverted = 1 << 16

// A listAdapter turns what was recorded of a slice into one of the watching game's lists. Fields may have
// moved between audiences since, so it draws on every recorded list of that name.
type listAdapter struct {
	to        *schema.List
	from      []*schema.List
	places    []int // of from, among the recorded lists
	element   adapter
	nested    []*listAdapter
	converted map[[schema.Server + 1]int64]int64 // handles
}

func adaptList(recorded []*schema.List, to *schema.List, sources map[string]string) *listAdapter {
	a := &listAdapter{to: to, converted: map[[schema.Server + 1]int64]int64{}}
	var columns []schema.Column
	var nested []*schema.List
	for place, from := range recorded {
		if from.Name == sources[to.Name] && len(a.from) <= int(schema.Server) {
			a.from = append(a.from, from)
			a.places = append(a.places, place)
			columns = append(columns, from.Element.Columns...)
			nested = append(nested, from.Nested...)
		}
	}
	a.element = adaptLayout(&schema.Layout{Columns: columns}, to.Element, sources)
	for _, list := range to.Nested {
		a.nested = append(a.nested, adaptList(nested, list, sources))
	}
	return a
}

func listsOf(l *schema.Layout) (lists []*schema.List) {
	for _, column := range l.Lists {
		lists = append(lists, l.Columns[column].List)
	}
	return lists
}

// convert returns the handle of the list that some recorded pages become.
func (a *listAdapter) convert(store *schema.Pages, recorded []*schema.Page) (handle int64) {
	var key [schema.Server + 1]int64
	var pages [schema.Server + 1]*schema.Page
	length := 0
	for n, place := range a.places {
		if place < len(recorded) && recorded[place] != nil {
			pages[n] = recorded[place]
			key[n] = pages[n].Handle
			length = min(max(length, pages[n].Len()), a.to.Max)
		}
	}
	if handle := a.converted[key]; length == 0 || store.Find(handle) != nil {
		return handle
	}
	var values, joined, element []int64
	var nested []*schema.Page
	for i := range length {
		joined = joined[:0]
		nested = nested[:0]
		for n, from := range a.from {
			if i < pages[n].Len() {
				joined = append(joined, pages[n].Element(from, i)[:from.Element.Width()]...)
			} else {
				joined = append(joined, make([]int64, from.Element.Width())...)
			}
			for j := range from.Nested {
				nested = append(nested, pages[n].NestedIn(from, i, j))
			}
		}
		element = a.element.row(element, joined)
		values = append(values, element...)
		for _, inner := range a.nested {
			values = append(values, inner.convert(store, nested))
		}
	}
	if len(a.converted) == maxConverted {
		clear(a.converted)
	}
	a.converted[key] = store.Add(a.to, length, values)
	return a.converted[key]
}
