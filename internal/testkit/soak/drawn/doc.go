// Package drawn is a seeded test of the library's nine promises, in which the seed draws the game as well
// as the faults: its kinds, options, sizes, counts and rates, from tiny to ten times the budget. It uses
// only the public API, and keeps its own books of what should have happened.
//
//	go test ./internal/testkit/soak/drawn                        a few seeds
//	go test ./internal/testkit/soak/drawn -timeout 0 -seeds 2000 seeds 1 to 2,000; -first starts elsewhere
//	go test ./internal/testkit/soak/drawn -v -first 7 -seeds 1   one seed, with what happened in it
//
// Each seed plays a match in TestSoak, an estate in TestEstates, a quarry in TestQuarries and a hotel in TestRooms.
//
// Every match has the features: bodies, crowds of drawn kinds, shots, interest and spectators, bots and join data,
// events, messages, requests, verdicts and actions. Each seed draws some of the extras besides: input delay, relayed
// input, switching timelines, shots at predicted targets, a resource, effects, transfers, killcams and a recording.
// One in 16 is played again on several workers.
//
// An estate has what would upset a match's timing, or needs rules that can be run again: lists, a grid, riders,
// lookups, changes of map, Admit, an outbox, saves across kills and orderly restarts, and re-runs of recordings
// that start in mid-match. It draws relayed input, input delay, effects, uploads and killcams among them. A later build
// restores each save too, each recording runs beside one with a size limit, a short one goes through check mode, and one
// estate in three ends as an offline game.
//
// A quarry has volumes, and the options that the others leave at their defaults: of spawns, of fields, of filters, of
// input, of rewind and of a client's tuning. Its targets respawn and are recalled, and one in three is run again.
// Every other one compares the traces of the two sides.
//
// A hotel has rooms, behind a password, tickets or an open door. Guests join, are refused, drop, leave and take over
// their own seats. Rooms fill, empty, end, panic, and are closed or drained; so is the process, with saves or without.
// Guests may share a few public addresses, which have their limits.
//
// A match has three parts. In the storm, links are bad and mishaps come. Then the links clear while the
// load goes on. Then play stops, and everything must arrive and fall quiet.
//
// To add a feature, write a file with a type that implements feature, and list its constructor in
// extras. It declares its part of the game, takes any bytes that it needs from the plan, and reports
// them to player.demand. Entities that it enters in the ledger are checked for secrecy, staleness and
// removal with no more code. Hooks such as OnJoin run for bots too, which have no player.
// Give each new check a flaw, which TestEachCheckCanFail runs. The other three games each list their checks by name, and
// break one when their flaw is its name.
package drawn
