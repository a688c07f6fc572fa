// Tutorial is the finished game of docs/tutorial.md: a shooting gallery in a terminal. Run it once
// with -serve, and without for each player.
package main
