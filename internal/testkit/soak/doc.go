// Package soak is a seeded test of the library's promises over the real server and clients, encryption
// included. Each seed draws a match: its rates, links, players and mishaps.
//
//	go test ./internal/testkit/soak                        a few seeds
//	go test ./internal/testkit/soak -timeout 0 -seeds 1000 seeds 1 to 1,000; -first starts elsewhere
//	go test ./internal/testkit/soak -v -first 7 -seeds 1   one seed, with what happened in it
package soak
