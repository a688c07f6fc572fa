// Package format1 holds recordings in format 1, and tests that they go on opening.
//
// Commit e3615ca recorded the samples in testdata and wrote the .golden file beside each. They cannot be
// made again, so neither they nor the game that they were played with may change: a test that fails
// here means that a user's recording no longer shows what it did.
//
// The samples are matches of one game, which uses all that format 1 stores:
//
//	dedicated  three players on poor links; drops, a resume, a kick, a change of map, rewind switched off
//	unclamped  60 ticks a second from a late tick, with shots from beyond the rewind limit
//	host       a dedicated server that gains a player of its own
//	offline    a server with no endpoints
//	unruly     each violation, and the rarer reasons for which a seat is lost
package format1
