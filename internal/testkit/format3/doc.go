// Package format3 holds recordings in format 3, and tests that they go on opening.
//
// Commit b75c06e recorded the samples in testdata and wrote the .golden file beside each. They cannot be
// made again, so neither they nor the game that they were played with may change.
//
// The samples are of one match, whose game uses what format 3 added: lists, a grid, riders, bots, actions,
// join data, uploads, relayed input, floats that keep every bit, fog and a spectator.
//
//	whole   from the match's start
//	midway  from its middle, and so with a checkpoint
package format3
