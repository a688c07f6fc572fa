package lab

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// An item is a copy of one entity in a picture. Its row is a fine row.
type item struct {
	id    state.ID
	owner state.Player
	row   []int64
}

// items are in order of id.
type items []item

func copyTable(t *view.Table) (all items) {
	var rows []int64
	var c view.Cursor
	for it := t.Next(&c); it != nil; it = t.Next(&c) {
		from := len(rows)
		rows = append(rows, t.Row(it)...)
		all = append(all, item{it.ID, it.Owner, rows[from:]})
	}
	return all
}

func (all items) find(id state.ID) *item {
	if i, ok := slices.BinarySearchFunc(all, id, func(it item, id state.ID) int { return cmp.Compare(it.id, id) }); ok {
		return &all[i]
	}
	return nil
}

// pairs ranges over the entities of two lists. One that a list lacks is nil on that side.
func pairs(a, b items) iter.Seq2[*item, *item] {
	return func(yield func(*item, *item) bool) {
		for i := range a {
			if !yield(&a[i], b.find(a[i].id)) {
				return
			}
		}
		for i := range b {
			if a.find(b[i].id) == nil && !yield(nil, &b[i]) {
				return
			}
		}
	}
}

// differs reports whether two rows differ in a field's column, or in the twin that has its every bit.
func differs(l *schema.Layout, a, b []int64, column int) bool {
	twin := l.Columns[column].Twin
	return a[column] != b[column] || twin > 0 && a[twin] != b[twin]
}

// differingFields returns the first differing column of each field that an audience is sent. A string is
// one field. Twins are left out, as a client is sent them only now and then.
func differingFields(l *schema.Layout, a, b []int64, to schema.Audience) (columns []int) {
	last := ""
	for i := range l.Fields {
		if c := &l.Columns[i]; a[i] != b[i] && c.Audience <= to && c.Name != last {
			last = c.Name
			columns = append(columns, i)
		}
	}
	return columns
}

func fieldOf(l *schema.Layout, column int) place { return place{l.Name, l.Columns[column].Name} }

// fineGap is how far apart two fine rows are in a column that blends, the short way round, in steps.
func fineGap(c *schema.Column, a, b int64) float64 {
	gap := b - a
	if c.Wrap != 0 {
		spare := 64 - schema.FineBits - c.Wrap
		gap = gap << spare >> spare
	}
	return float64(max(gap, -gap)) / (1 << schema.FineBits)
}

// formatFine spells one column of a fine row.
func formatFine(l *schema.Layout, row []int64, column int) string {
	c := &l.Columns[column]
	if !c.Blend || c.Twin > 0 && row[c.Twin] != 0 {
		return l.Format(row, column)
	}
	return strconv.FormatFloat(float64(row[column])/(1<<schema.FineBits)/cmp.Or(c.PerUnit, 1), 'g', 8, 64)
}

// digest stands for the fields of a row.
func digest(row []int64) (sum uint64) {
	const odd = 0x9e3779b97f4a7c15
	for _, v := range row {
		sum = (sum ^ uint64(v) + 1) * odd
		sum ^= sum >> 32
	}
	return sum
}
