// Package lane holds the small team game of docs/players.md, and plays it.
package lane
