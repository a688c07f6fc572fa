// Package record writes and reads recordings of a match.
//
// A recording holds two things for every tick: what went in, from which the same rules re-run the
// match, and what came out, which can be watched without them.
//
// # Format
//
// A file is the 12 bytes of signature, a 16-bit version, and blocks. Fixed-width numbers are
// little-endian. A block is
//
//	type     1 byte: header, key, delta, end or checkpoint
//	ticks    2 bytes: how many frames it holds
//	first    8 bytes: the tick of the first of them
//	size     4 bytes: of the payload
//	raw      4 bytes: of the payload once inflated
//	sum      4 bytes: CRC-32C of the payload
//	check    4 bytes: CRC-32C of all the above
//	payload  DEFLATE
//
// The header block describes the game and the match. A recording that starts in mid-match then has a
// checkpoint, which is defined by sim.Authority.Checkpoint and read only for a re-run. Each frame is coded against
// the one before, but for the first of a key block, which stands alone. One function both writes and reads each
// structure, so Header.code and Frame.code are the definition of the payloads; only a frame's entities have a
// writer and a reader, in ledger.go. They use none of the network's codes, which are free to change; any change
// to them needs a new Version.
//
// # Clips
//
// A clip, which games know as a killcam, is such a file with a header of only the rate and the first tick. A Reel
// cuts it for one player, and it holds only what that player may know.
package record
