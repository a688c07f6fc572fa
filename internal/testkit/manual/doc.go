// Package manual has no code. Its tests hold the README and docs/ to the repository: each snippet is an
// excerpt of a file that is compiled, each link leads somewhere, each name and test exists, each
// exported name and flag is in a page, and the README's figures equal their sources.
//
// Snippets that no example has are in the folders rules and snippets.
package manual
