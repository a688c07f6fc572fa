package record

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
)

// capturePages returns the contents of a row's lists, in the memory of pages.
func capturePages(pages []*schema.Page, store *schema.Pages, l *schema.Layout, row []int64) []*schema.Page {
	pages = pages[:0]
	for _, column := range l.Lists {
		pages = append(pages, store.Find(row[column]))
	}
	return pages
}

// A shelf is the pages that one frame has spelled out. One that comes again, like a chunk of solid rock, is
// only named.
type shelf struct {
	pages  []*schema.Page
	lists  []*schema.List
	places map[*schema.Page]int
}

// lists codes the contents of those of an entity's lists whose handles are not as they were.
func (c coder) lists(e, was *Entity, l *schema.Layout) {
	if len(l.Lists) == 0 || !c.Charge(8*len(l.Lists)) {
		return
	}
	if c.Reading() {
		e.Pages = make([]*schema.Page, len(l.Lists))
		copy(e.Pages, was.Pages)
	}
	for n, column := range l.Lists {
		if c.clip && l.Columns[column].Audience == schema.Server {
			continue
		}
		var base *schema.Page
		if was.Row != nil {
			base = was.Pages[n]
		}
		if !c.Failed() && (was.Row == nil || e.Row[column] != was.Row[column]) {
			c.page(&e.Pages[n], l.Columns[column].List, base)
		}
	}
}

func (c coder) page(p **schema.Page, l *schema.List, base *schema.Page) {
	s := c.shelf
	place := s.places[*p]
	if c.Reading() || place > 0 && s.lists[place-1] != l {
		place = 0
	}
	place = c.Count(place, len(s.pages))
	if place > 0 {
		if c.Require(s.lists[place-1] == l) && c.Reading() {
			*p = s.pages[place-1]
		}
		return
	}
	page := c.spell(*p, l, base)
	if c.Reading() {
		*p = page
	} else if page != nil {
		if s.places == nil {
			s.places = map[*schema.Page]int{}
		}
		s.places[page] = len(s.pages) + 1
	}
	if page != nil {
		s.pages = append(s.pages, page)
		s.lists = append(s.lists, l)
	}
}

// spell codes a page as its length, how many elements at each end are those of the base, and the rest.
func (c coder) spell(page *schema.Page, l *schema.List, base *schema.Page) *schema.Page {
	n := c.Count(page.Len(), l.Max)
	width, nested := l.Width(), len(l.Nested)
	var head, tail int
	if !c.Reading() {
		head, tail = alikeEnds(l, page, base)
	}
	head = c.Count(head, min(n, base.Len()))
	tail = c.Count(tail, min(n, base.Len())-head)
	if !c.Charge(8*n*(max(width, 1)+nested)+stored.ItemCost) || n == 0 {
		return nil
	}
	var values []int64
	var inner []*schema.Page
	if c.Reading() {
		values, inner = make([]int64, n*width), make([]*schema.Page, n*nested)
		if base != nil {
			copyEnds(values, base.Values, head*width, tail*width)
			copyEnds(inner, base.Nested, head*nested, tail*nested)
		}
	} else {
		values, inner = page.Values, page.Nested
	}
	for i := head; i < n-tail && !c.Failed(); i++ {
		element := values[i*width:][:width]
		for j := range l.Element.Columns {
			var guess int64
			if n == base.Len() {
				guess = base.Element(l, i)[j]
			}
			stored.Near(c.Coder, &element[j], guess)
		}
		for j, list := range l.Nested {
			c.page(&inner[i*nested+j], list, base.NestedIn(l, i, j))
		}
	}
	if c.Reading() {
		return schema.NewPage(l, n, values, inner)
	}
	return page
}

func alikeEnds(l *schema.List, a, b *schema.Page) (head, tail int) {
	most := min(a.Len(), b.Len())
	for head < most && slices.Equal(a.Element(l, head), b.Element(l, head)) {
		head++
	}
	for head+tail < most && slices.Equal(a.Element(l, a.Len()-1-tail), b.Element(l, b.Len()-1-tail)) {
		tail++
	}
	return head, tail
}

func copyEnds[T int64 | *schema.Page](to, from []T, head, tail int) {
	copy(to[:head], from)
	copy(to[len(to)-tail:], from[len(from)-tail:])
}
