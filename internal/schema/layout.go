// Package schema reads a game's structs once, by reflection, and from then on turns their values
// into rows of integers and back. A row is the only form in which state is kept, compared or sent.
package schema

import (
	"reflect"
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
)

// Use is what a struct is for, which decides the fields and tags that it may have.
type Use uint8

// The uses of a struct.
const (
	State   Use = iota // an entity or a singleton
	Input              // what a player holds and presses
	Value              // an event, effect, request or message
	element            // of a slice
)

// Audience says who is sent a column. A viewer of audience a is sent every column up to a.
type Audience uint8

// The audiences, widest first.
const (
	Everyone Audience = iota
	Group
	Owner
	Server
)

// Limits on a struct.
const (
	MaxColumns     = 1 << 17
	MaxStringBytes = 1 << 16
	MaxButtons     = 32
	// maxSteps bounds a blended column, so that interpolation cannot overflow.
	maxSteps = 1 << 36
)

// FineBits is the number of binary places that a blended column gains in a fine row, the form in
// which a view holds values that lie between two samples.
const FineBits = 8

// AngleBits is the width of an angle: a full turn is 2^AngleBits steps.
const AngleBits = 16

// A Column is one integer of a row.
type Column struct {
	Name     string  // the field's path, such as "Pos.X"
	PerUnit  float64 // steps in one unit of a float; 0 for anything else
	Min, Max int64
	Wrap     uint8 // if not 0, the value wraps at 2^Wrap
	Signed   bool  // a wrapping value that reads as -180 to 180 degrees
	Blend    bool  // interpolated and smoothed, where others snap
	Onward   bool  // moved on past its last sample, where others that blend stop there
	Joined   bool  // a further part of the same vector or string as the column before
	Keep     bool  // an input that keeps its value when commands stop
	Text     int   // for the column that holds a string's length: how many columns of bytes follow
	Audience Audience

	// Exact says that it holds a float's bits. Twin, if not 0, is the exact column of the same float.
	Exact bool
	Twin  int
	// Least and Most are a float's range, before it is narrowed to whole steps.
	Least, Most float64
	// List is set if it holds the handle of a page.
	List *List
	Gate Gate
}

// A Gate says which element of a value's slice a column belongs to.
type Gate struct {
	// Length, if not 0, is one more than the column that has the slice's length.
	Length int
	Place  int
}

// A Layout describes the rows of one struct type.
type Layout struct {
	Name    string
	Columns []Column
	// Type is the struct, if the layout was parsed from one.
	Type reflect.Type

	Position, Dims int   // first column and size of the position; Dims is 0 without one
	Aim            int   // column of the aim's yaw, followed by its pitch, or -1
	Teleport       int   // column that counts teleports, or -1
	Fields         int   // columns before the twins and the count of teleports
	Twinned        []int // the columns whose twins are sent apart from the row
	Quats          []int // first column of each quaternion
	Buttons        []int // column that says whether each button is held
	Lists          []int // the columns that hold the handles of pages
	HasLook        bool
	Mount          Mount
	Former         Former

	large    bool // see largeBits
	leaves   []leaf
	controls controlPaths
}

// controlPaths say where an input has its buttons and its look.
type controlPaths struct {
	buttons [][]int
	look    []int
}

// A leaf is one Go value inside the struct, reached by field and array indexes.
type leaf struct {
	path   []int
	kind   reflect.Kind
	column int
	angle  bool
	slice  *sliceField
	slack  float64 // how far outside its range a number may be before it is a stray
}

// Special names the types that the layout treats as more than their fields.
type Special struct {
	Button, Look reflect.Type
	// Attachable asks for a column that names a parent.
	Attachable bool
}

// Width is the length of a row.
func (l *Layout) Width() int { return len(l.Columns) }

// Diff is b less a, the short way round if the column wraps.
func (c *Column) Diff(a, b int64) int64 {
	if c.Wrap == 0 {
		return b - a
	}
	return (b - a) << (64 - c.Wrap) >> (64 - c.Wrap)
}

// Clamp brings the columns that an audience is sent into range, and reports whether they were.
func (l *Layout) Clamp(row []int64, a Audience) (valid bool) {
	valid = true
	for i := range l.Columns {
		if c := &l.Columns[i]; (row[i] < c.Min || row[i] > c.Max) && c.Audience <= a {
			row[i], valid = min(max(row[i], c.Min), c.Max), false
		}
	}
	return valid
}

// Differs returns the first column, of those an audience is sent, in which two rows differ, or -1.
func (l *Layout) Differs(a, b []int64, to Audience) int {
	for i, v := range a {
		if v != b[i] && l.Columns[i].Audience <= to {
			return i
		}
	}
	return -1
}

// Place returns a row's position in the game's units, with zero for the axes that it lacks.
func (l *Layout) Place(row []int64) (p [3]float64) {
	for i := range l.Dims {
		p[i] = l.Value(row, l.Position+i)
	}
	return p
}

// Neutral zeroes an input row, but for the fields that keep their value.
func (l *Layout) Neutral(row []int64) {
	for i := range l.Columns {
		if c := &l.Columns[i]; !c.Keep {
			row[i] = c.zero()
		}
	}
}

// Zero returns the row nearest to the struct's zero value.
func (l *Layout) Zero() []int64 {
	row := make([]int64, len(l.Columns))
	l.Clamp(row, Server)
	return row
}

func (c *Column) zero() int64 { return min(max(0, c.Min), c.Max) }

// HidesPosition reports whether a row's position is the zeros of a field that was not sent.
func (l *Layout) HidesPosition(row []int64) bool {
	return l.Dims > 0 && l.Columns[l.Position].Audience > Everyone &&
		!slices.ContainsFunc(row[l.Position:][:l.Dims], func(v int64) bool { return v != 0 })
}

// CopyPosition gives a row the position of a fine row.
func (l *Layout) CopyPosition(row, fine []int64) {
	for i := l.Position; i < l.Position+l.Dims; i++ {
		row[i] = coarse(fine[i], FineBits&fineMask(&l.Columns[i]))
		if twin := l.Columns[i].Twin; twin > 0 {
			row[twin] = fine[twin]
		}
	}
}

// SameValue reports whether two rows of an entity hold the same struct, whatever their teleports.
func (l *Layout) SameValue(a, b []int64) bool { return slices.Equal(a[:l.Teleport], b[:l.Teleport]) }

// Pack appends a row to dst less the words of its strings that are not in use, so that what it takes
// follows their length and not their limit.
func (l *Layout) Pack(dst, row []int64) []int64 {
	for i := 0; i < len(row); i += 1 + l.words(i) {
		dst = append(dst, row[i:][:1+wordsUsed(l, i, row[i])]...)
	}
	return dst
}

// Unpack undoes Pack, into the memory of row. Anything will unpack to something.
func (l *Layout) Unpack(row, packed []int64) []int64 {
	row = reuse.Zeros(row, l.Width())
	for i := 0; i < len(row) && len(packed) > 0; i += 1 + l.words(i) {
		packed = packed[copy(row[i:][:1+wordsUsed(l, i, packed[0])], packed):]
	}
	return row
}

// words is Column.Text, within the row even if the layout came from a forged file.
func (l *Layout) words(column int) int {
	return min(max(l.Columns[column].Text, 0), l.Width()-column-1)
}

func wordsUsed(l *Layout, column int, length int64) int {
	return int(min(max(length+7, 0)/8, int64(l.words(column))))
}

// Project returns the layout of what an audience is sent of an entity, and for each of its columns the
// one of l that it is. Before the count of teleports it has one column more, which is -1.
func (l *Layout) Project(a Audience) (sent *Layout, from []int) {
	sent = &Layout{Name: l.Name, Aim: -1}
	for i, c := range l.Columns[:l.Teleport] {
		if c.Audience > a {
			continue
		}
		if slices.Contains(l.Quats, i) {
			sent.Quats = append(sent.Quats, len(from))
		}
		if c.List != nil {
			sent.Lists = append(sent.Lists, len(from))
		}
		if i == l.Mount.Parent && i > 0 {
			sent.Mount = Mount{Parent: len(from), Attachable: true}
		}
		from = append(from, i)
		sent.Columns = append(sent.Columns, c)
	}
	for i := range sent.Columns {
		if c := &sent.Columns[i]; c.Twin > 0 {
			c.Twin = max(slices.Index(from, c.Twin), 0)
		}
	}
	sent.Fields = len(from)
	sent.Teleport = len(from) + 1
	sent.Columns = append(sent.Columns, Column{Audience: Server}, l.Columns[l.Teleport])
	return sent, append(from, -1, l.Teleport)
}

// Changes returns the widest audience that can tell two rows apart by their steps, and the widest that
// can with the twins too. Either is Server if none can.
func (l *Layout) Changes(a, b []int64) (steps, exact Audience) {
	if a[l.Teleport] != b[l.Teleport] {
		return Everyone, Everyone
	}
	steps = Server
	for i, v := range a {
		if v == b[i] {
			continue
		}
		steps = min(steps, l.Columns[i].Audience)
		if steps == Everyone {
			return steps, steps
		}
	}
	exact = steps
	for _, i := range l.Twinned {
		if c := &l.Columns[i]; a[c.Twin] != b[c.Twin] {
			exact = min(exact, c.Audience)
		}
	}
	return steps, exact
}
