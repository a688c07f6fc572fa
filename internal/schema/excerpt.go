package schema

import "slices"

// An Excerpt lists, in order, the columns of an entity's row that can be other than zero in the picture of a
// client that only draws it. The client keeps no others.
type Excerpt []int

// ExcerptOf returns an audience's: what it is sent, and the pose, which a parent moves even if it is not sent.
func ExcerptOf(l *Layout, a Audience) (x Excerpt) {
	for i := range l.Columns {
		if c := &l.Columns[i]; l.Posed(i) && c.Twin > 0 {
			x = append(x, i, c.Twin)
		} else if c.Audience <= a || l.Posed(i) {
			x = append(x, i)
		}
	}
	slices.Sort(x)
	return slices.Compact(x)
}

// Unsent counts the columns, twins apart, that an audience is not sent.
func Unsent(l *Layout, a Audience) (n int) {
	for i := range l.Fields {
		if l.Columns[i].Audience > a {
			n++
		}
	}
	return n
}

// Gather fills a short row from a whole one.
func (x Excerpt) Gather(short, whole []int64) {
	for i, column := range x {
		short[i] = whole[column]
	}
}

// Scatter undoes Gather, and leaves the other columns as they are.
func (x Excerpt) Scatter(whole, short []int64) {
	for i, column := range x {
		whole[column] = short[i]
	}
}

// StoreExcerpt is StoreFine for a row that is zero outside an audience's excerpt. It reads only what is inside.
func (b *Binder) StoreExcerpt(row []int64, a Audience) {
	if b.excerpts[a] == nil {
		b.excerpts[a] = bind(b.layout, b.root, a)
	}
	part := b.excerpts[a]
	part.pages = b.pages
	part.arena = b.arena
	b.root.SetZero()
	part.StoreFine(row)
}
