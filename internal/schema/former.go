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
