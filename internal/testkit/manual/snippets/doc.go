// Package snippets has no code. Its tests are the manual's snippets, each in enough of a program to
// compile, and where a page says what one does, to show it.
package snippets
