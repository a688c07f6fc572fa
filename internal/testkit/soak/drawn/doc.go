// Package drawn is a seeded test of the library's nine promises, in which the seed draws the game as well
// as the faults: its kinds, options, sizes, counts and rates, from tiny to ten times the budget. It uses
// only the public API, and keeps its own books of what should have happened.
//
//	go test ./internal/testkit/soak/drawn                        a few seeds
//	go test ./internal/testkit/soak/drawn -timeout 0 -seeds 2000 seeds 1 to 2,000; -first starts elsewhere
//	go test ./internal/testkit/soak/drawn -v -first 7 -seeds 1   one seed, with what happened in it
//
// A match has three parts. In the storm, links are bad and mishaps come. Then the links clear while the
// load goes on. Then play stops, and everything must arrive and fall quiet.
//
// To add a feature, write a file with a type that implements feature, and list its constructor in
// features. It declares its part of the game, takes any bytes that it needs from the plan, and reports
// them to player.demand. Entities that it enters in the ledger are checked for secrecy, staleness and
// removal with no more code. Hooks such as OnJoin run for bots too, which have no player.
// Give each new check a flaw in TestEachCheckCanFail.
package drawn
