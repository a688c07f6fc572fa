package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/schema"
)

// A pairing matches the types and fields of stored data with those of a game, by name.
type pairing struct {
	// same says that the game is the one that was stored, so that each type is its own.
	same bool
	// source is what the data is called, such as "the recording".
	source string
	// unmatched has a line for each type or field that only one of them has.
	unmatched []string
	// grids has the layouts of both games' grids.
	grids []*schema.Layout
}

func newPairing(source string, stored, current *schema.Game) *pairing {
	same := stored == current || sameTypes(stored, current) && stored.Version == current.Version
	return &pairing{same: same, source: source, grids: gridsOf(stored, current)}
}

func gridsOf(games ...*schema.Game) (grids []*schema.Layout) {
	for _, g := range games {
		for _, k := range g.Kinds {
			if k.IsGrid() {
				grids = append(grids, k.Layout)
			}
		}
	}
	return grids
}

// sameTypes reports whether two games have the same types and steps in the same order. It goes by names,
// since releases differ in the columns that they make of one struct.
func sameTypes(a, b *schema.Game) bool {
	sameName := func(a, b schema.Part) bool { return a.Name == b.Name }
	sameFields := func(a, b *schema.Layout) bool { return slices.Equal(fieldsOf(a).names, fieldsOf(b).names) }
	return len(a.Steps) == len(b.Steps) && slices.EqualFunc(a.Parts(), b.Parts(), sameName) &&
		slices.EqualFunc(a.KindLayouts(), b.KindLayouts(), sameFields) &&
		slices.EqualFunc(a.EventLayouts(), b.EventLayouts(), sameFields) &&
		slices.EqualFunc(a.Messages, b.Messages, sameFields)
}

func (p *pairing) note(format string, args ...any) {
	p.unmatched = append(p.unmatched, fmt.Sprintf(format, args...))
}

func (p *pairing) isGrid(l *schema.Layout) bool { return slices.Contains(p.grids, l) }

// adapt returns an adapter for each stored type of one sort.
func (p *pairing) adapt(sort string, stored, current []*schema.Layout) []adapter {
	adapters := make([]adapter, len(stored))
	for i, index := range p.types(sort, stored, current) {
		if index >= 0 {
			adapters[i] = adaptLayout(stored[i], current[index], p.fields(stored[i], current[index]))
		}
		adapters[i].index = index
	}
	return adapters
}

// types returns the place of each stored type among the current ones, or -1.
func (p *pairing) types(sort string, stored, current []*schema.Layout) (paired []int) {
	was, is := typeNames(stored), typeNames(current)
	places := map[string]int{}
	for i, name := range was {
		places[name] = i
	}
	paired = slices.Repeat([]int{-1}, len(stored))
	found := make([]bool, len(current))
	pair := func(i, index int) {
		if paired[i] < 0 && !found[index] {
			paired[i], found[index] = index, true
		}
	}
	// A grid is stored as Grid[Tile] unless it has been named, and its game knows it as Tile either way.
	find := func(l *schema.Layout, name string) (int, bool) {
		i, ok := places[name]
		if !p.isGrid(l) || ok && p.isGrid(stored[i]) {
			return i, ok
		}
		other := schema.OtherGridName(name)
		if grid, ok := places[other]; ok && p.isGrid(stored[grid]) && !slices.Contains(is, other) {
			return grid, true
		}
		return i, ok
	}
	// A former name goes first, as a new type may have taken it since.
	for index, l := range current {
		if _, kept := find(l, is[index]); kept {
			continue
		}
		for _, name := range l.Former.Names() {
			if i, ok := find(l, withoutPackages(name)); ok {
				pair(i, index)
			}
		}
	}
	for index, name := range is {
		if i, ok := find(current[index], name); ok && (p.same || !strings.Contains(name, "#")) {
			pair(i, index)
		} else if i := onlyTwin(stored, current, index); i >= 0 {
			pair(i, index)
		}
	}
	for i, index := range paired {
		if index < 0 && strings.Contains(was[i], "#") {
			p.note("%s %s of %s shares its name with another; give hindcast.Named that as a former name", sort, was[i], p.source)
		} else if index < 0 {
			p.note("%s %s is only in %s", sort, was[i], p.source)
		}
	}
	for index, ok := range found {
		if !ok {
			p.note("%s %s is not in %s", sort, is[index], p.source)
		}
	}
	return paired
}

// typeNames tells namesakes apart as Hit#1 and Hit#2.
func typeNames(layouts []*schema.Layout) (names []string) {
	count, seen := map[string]int{}, map[string]int{}
	for _, l := range layouts {
		names = append(names, withoutPackages(l.Name))
		count[names[len(names)-1]]++
	}
	for i, name := range names {
		if count[name] > 1 {
			seen[name]++
			names[i] += "#" + strconv.Itoa(seen[name])
		}
	}
	return names
}

// withoutPackages takes the import paths out of a generic type's name, so that it can be moved.
func withoutPackages(name string) string {
	var out []byte
	word := 0
	for i := range len(name) {
		out = append(out, name[i])
		switch c := name[i]; {
		case strings.IndexByte("[],* ", c) >= 0:
			word = len(out)
		case c == '.' && word > 0:
			out = out[:word]
		}
	}
	return string(out)
}

// onlyTwin returns the stored type with the name and the fields of a current one, if on neither side
// does another have both, or else -1. That tells apart namesakes from different packages.
func onlyTwin(stored, current []*schema.Layout, index int) int {
	l := current[index]
	alike := func(other *schema.Layout) bool {
		return other.Name == l.Name && slices.EqualFunc(other.Columns, l.Columns, func(a, b schema.Column) bool { return a.Name == b.Name })
	}
	i := slices.IndexFunc(stored, alike)
	if i < 0 || slices.ContainsFunc(stored[i+1:], alike) || slices.ContainsFunc(current[:index], alike) || slices.ContainsFunc(current[index+1:], alike) {
		return -1
	}
	return i
}

// A shape is what sort of value a field holds. Fields of one shape convert to each other.
type shape uint8

const (
	absent shape = iota
	number
	text
	list
)

// A fieldSet has every field of a type, those in its lists too.
type fieldSet struct {
	names  []string
	shapes map[string]shape
}

func fieldsOf(l *schema.Layout) *fieldSet {
	s := &fieldSet{shapes: map[string]shape{}}
	s.addColumns(l.Columns)
	return s
}

func (s *fieldSet) add(name string, as shape) {
	if s.shapes[name] == absent {
		s.names = append(s.names, name)
		s.shapes[name] = as
	}
}

func (s *fieldSet) addColumns(columns []schema.Column) {
	for i := range columns {
		switch c := &columns[i]; {
		case c.List != nil:
			s.addList(c.List)
		case c.Text > 0:
			s.add(c.Name, text)
		default:
			s.add(c.Name, number)
		}
	}
}

func (s *fieldSet) addList(l *schema.List) {
	s.add(l.Name, list)
	s.addColumns(l.Element.Columns)
	for _, nested := range l.Nested {
		s.addList(nested)
	}
}

// fields returns the stored name of each of a type's fields that was stored.
func (p *pairing) fields(stored, current *schema.Layout) (sources map[string]string) {
	was, is := fieldsOf(stored), fieldsOf(current)
	sources = map[string]string{}
	taken := map[string]bool{}
	pair := func(name, source string) {
		if _, found := sources[name]; !found && !taken[source] && was.shapes[source] == is.shapes[name] {
			sources[name], taken[source] = source, true
		}
	}
	for _, name := range is.names {
		if was.shapes[name] != absent {
			continue
		}
		for _, former := range current.Former.Paths(name) {
			pair(name, former)
		}
	}
	for _, name := range is.names {
		pair(name, name)
	}

	noted := map[string]bool{}
	note := func(name, format string) { // once for all the elements of an array
		if key := schema.WithoutIndexes(name) + format; !noted[key] {
			noted[key] = true
			p.note(format, current.Name, name, p.source)
		}
	}
	for _, name := range was.names {
		if _, found := sources[name]; !taken[name] && !found && is.shapes[name] != absent {
			note(name, "field %s.%s has another type in %s")
		} else if !taken[name] {
			note(name, "field %s.%s is only in %s")
		}
	}
	for _, name := range is.names {
		if _, found := sources[name]; !found && (taken[name] || was.shapes[name] == absent) {
			note(name, "field %s.%s is not in %s")
		}
	}
	return sources
}
