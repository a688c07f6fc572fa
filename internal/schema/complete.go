package schema

import "strings"

// Complete works out, for a game that was read from a descriptor, what that leaves to the game's own
// structs. It returns a layout that makes no sense, or nil.
func (g *Game) Complete() (senseless *Layout) {
	for _, k := range g.Kinds {
		if !completeKind(k.Layout) {
			return k.Layout
		}
	}
	values := append(g.EventLayouts(), g.Messages...)
	for _, l := range append(values, g.Input) {
		l.Teleport = -1
		l.Fields = FieldCount(l.Columns)
	}
	return nil
}

func completeKind(l *Layout) bool {
	if l.Width() == 0 {
		return false
	}
	l.Teleport = l.Width() - 1
	l.Fields = FieldCount(l.Columns[:l.Teleport])
	l.Twinned = nil
	l.Quats = nil
	for i, c := range l.Columns {
		if c.Twin >= l.Width() {
			return false
		}
		if c.Twin > 0 && l.Columns[c.Twin].Audience == Server {
			l.Twinned = append(l.Twinned, i)
		}
		if c.Blend && axesAt(l, i) == len(axes) {
			l.Quats = append(l.Quats, i)
		}
	}
	// Format 1 does not say whether there is a position. A game may also have plain fields X and Y.
	for i := max(l.Position, 0); i < l.Fields && l.Dims == 0; i++ {
		if n := axesAt(l, i); n == 2 || n == 3 {
			l.Position, l.Dims = i, n
		}
	}
	return l.Position >= 0 && l.Position <= l.Fields-l.Dims && l.Aim >= -1 && (l.Aim < 0 || l.Aim < l.Fields-1)
}

// FieldCount is how many columns come before the first twin.
func FieldCount(columns []Column) int {
	n := len(columns)
	for _, c := range columns {
		if c.Twin > 0 {
			n = min(n, c.Twin)
		}
	}
	return n
}

var axes = [...]string{"X", "Y", "Z", "W"}

// axesAt counts the columns from one on that are named as the axes of one vector.
func axesAt(l *Layout, first int) (n int) {
	prefix, ok := strings.CutSuffix(l.Columns[first].Name, axes[0])
	for ok && n < len(axes) && first+n < l.Fields && l.Columns[first+n].Name == prefix+axes[n] {
		n++
	}
	return n
}
