package schema

import (
	"errors"
	"strings"
	"unicode"
)

// Former holds what a type and its fields were once called. It is no part of the descriptor: only a
// reader of stored data uses it.
type Former struct {
	names  []string
	fields map[string][]string // by path, without indexes
}

// Rename gives the type a name of the game's choosing, and those that it has had.
func Rename(l *Layout, name string, formerly []string) {
	l.Name = name
	l.Former.names = formerly
}

// Names returns the type's former names.
func (f *Former) Names() []string { return f.names }

func checkFormerName(name string) error {
	for part := range strings.SplitSeq(strings.TrimPrefix(name, "."), ".") {
		if part == "" || strings.ContainsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			return errors.New("tag was needs the field's former name, as in was=Health")
		}
	}
	return nil
}

func (f *Former) addField(path string, was []string) {
	if f.fields == nil {
		f.fields = map[string][]string{}
	}
	f.fields[WithoutIndexes(path)] = was
}

// startPathsAt moves the former paths that start from the outermost struct, for a struct that the library has wrapped.
func (f *Former) startPathsAt(wrapped string) {
	for _, was := range f.fields {
		for i, path := range was {
			if path[0] == '.' {
				was[i] = wrapped + path
			}
		}
	}
}

// OtherGridName turns "Tile" into "Grid[Tile]", as a grid of that struct is called until it is named, and back.
// What tells namesakes apart, as in "Tile#2", stays at the end.
func OtherGridName(name string) string {
	end := len(name)
	if i := strings.IndexByte(name, '#'); i >= 0 {
		end = i
	}
	if cell, ok := strings.CutPrefix(name[:end], "Grid["); ok {
		return strings.TrimSuffix(cell, "]") + name[end:]
	}
	return "Grid[" + name[:end] + "]" + name[end:]
}

// WithoutIndexes turns "Bags[2].Items[0]" into "Bags[].Items[]".
func WithoutIndexes(path string) string {
	inside := false
	return strings.Map(func(r rune) rune {
		inside = r == '[' || inside && r != ']'
		if inside && r != '[' {
			return -1
		}
		return r
	}, path)
}

// Paths returns what a column or a list may have been called, by the former names of its field and of
// those that enclose it.
func (f *Former) Paths(path string) []string {
	if f.fields == nil {
		return nil
	}
	paths, present := []string{""}, ""
	for part := range strings.SplitSeq(path, ".") {
		field, _, _ := strings.Cut(part, "[")
		indexes := part[len(field):]
		var longer []string
		for _, name := range append([]string{field}, f.fields[WithoutIndexes(present+field)]...) {
			if fromTop, ok := strings.CutPrefix(name, "."); ok {
				longer = append(longer, fromTop+indexes+".")
				continue
			}
			for _, prefix := range paths {
				longer = append(longer, prefix+name+indexes+".")
			}
		}
		paths = longer
		present += part + "."
	}
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], ".")
	}
	return paths[1:]
}
