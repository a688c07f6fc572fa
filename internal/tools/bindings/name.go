package bindings

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A name is words in lower case, which each language joins in its own style.
type name []string

// qualifier matches the package that comes before a type argument's name.
var qualifier = regexp.MustCompile(`[^\[\], *]*\.`)

// typeName reads the name of a Go type, which may have type arguments.
func typeName(text string) name { return words(qualifier.ReplaceAllString(text, "")) }

// words splits at changes of case and at signs: HTTPServer, TargetIDs and too_slow have two words each.
func words(text string) (n name) {
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters, start := []rune(run), 0
		for i := 1; i <= len(letters); i++ {
			if i == len(letters) || startsWord(letters, i) {
				n = append(n, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
	}
	return n
}

func startsWord(letters []rune, i int) bool {
	lower := func(j int) bool { return j < len(letters) && unicode.IsLower(letters[j]) }
	plural := lower(i+1) && letters[i+1] == 's' && !lower(i+2)
	return unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || lower(i+1) && !plural)
}

// gameName is a name that suits a file, a namespace and a prefix in C.
func gameName(game string) name {
	n := words(regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(game, " "))
	if len(n) == 0 || unicode.IsDigit(rune(n[0][0])) || n[0] == "hindcast" || n[0] == "system" {
		return slices.Insert(n, 0, "game")
	}
	return n
}

func (n name) with(more ...string) name { return slices.Concat(n, more) }

func (n name) snake() string { return strings.Join(n, "_") }
func (n name) kebab() string { return strings.Join(n, "-") }
func (n name) upper() string { return strings.ToUpper(n.snake()) }
func (n name) camel() string { return n[0] + n[1:].pascal() }

func (n name) pascal() string {
	var text strings.Builder
	for _, word := range n {
		first, size := utf8.DecodeRuneInString(word)
		text.WriteRune(unicode.ToUpper(first))
		text.WriteString(word[size:])
	}
	return text.String()
}

// A scope gives out names that differ in every style.
type scope map[string]bool

func newScope(reserved string) scope {
	s := scope{}
	for word := range strings.FieldsSeq(reserved) {
		s.claim(words(word))
	}
	return s
}

func (n name) key() string { return strings.Join(n, "") }

func (s scope) has(n name) bool { return s[n.key()] }

// claim takes the first of the choices that is free, or else the last with a number.
func (s scope) claim(choices ...name) name {
	free := slices.IndexFunc(choices, func(n name) bool { return !s.has(n) })
	for number := 2; free < 0; number++ {
		if next := choices[len(choices)-1].with(strconv.Itoa(number)); !s.has(next) {
			choices, free = []name{next}, 0
		}
	}
	s[choices[free].key()] = true
	return choices[free]
}

// escape adds an underscore to a word that is in a list.
func escape(word, reserved string) string {
	if slices.Contains(strings.Fields(reserved), word) {
		return word + "_"
	}
	return word
}
