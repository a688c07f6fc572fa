package wire

import (
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// A datagram's space, from the outside in.
const (
	// IPBytes is the IPv4 and UDP headers, which a narrow link counts too.
	IPBytes = 28
	// OverheadBytes adds our own framing and the tag of the encryption, on the way down.
	OverheadBytes = IPBytes + 19
	// MaxBytes is the most payload in one packet, and LeastBytes the least that a snapshot aims for.
	MaxBytes   = link.MaxPayload
	LeastBytes = 120
	// HeadBytes is about what each part of a snapshot repeats: acknowledgements, receipt and status.
	HeadBytes = 12

	// maxSnapshotParts leaves a burst room for a probe.
	maxSnapshotParts = link.MaxParts - 1
)

// Room in a packet, in bits.
const (
	packetEnd = MaxBytes * 8
	// headEnd allows for acknowledgements with many gaps, and the receipt.
	headEnd = 128 * 8
	// tailBits is kept at the end of a snapshot's part, to close each section and for the status.
	tailBits = 16 * 8
	inputEnd = link.LeastPayload * 8

	// labelBits is room enough for what is said of a row, value or command besides its fields.
	labelBits = 400
	// pressesBits is room for a bundle's presses, even after the longest stall.
	pressesBits = 700 * 8
)

// The largest things that a game may declare, in bits.
const (
	MaxRowBits     = 800 * 8 // an entity
	MaxValueBits   = 320 * 8 // an event or an effect
	MaxInputBits   = 128 * 8
	MaxMessageBits = (channel.MaxMessageBytes - 16) * 8 // a request or a message, less its own header
	// MaxEntryBits bounds all that one snapshot says of one entity.
	MaxEntryBits = packetEnd - headEnd - tailBits - runBits
	// MaxListedRowBits bounds a row together with its lists. A list that is the same as its base takes a bit.
	MaxListedRowBits = MaxEntryBits - labelBits
)

// The sums. A negative constant is no uint, so the package compiles only if each holds.
const (
	_ = uint(admit.MaxPayload - MaxBytes)
	// An entity fits in a part that has nothing else.
	_ = uint(MaxEntryBits - labelBits - MaxRowBits)
	// An effect fits in the first half of a part, and an event in the whole of the smallest.
	_ = uint(packetEnd/2 - headEnd - labelBits - MaxValueBits)
	_ = uint(link.LeastPayload*8 - headEnd/2 - tailBits - labelBits - MaxValueBits)
	// A bundle has room for its newest command beside all its presses.
	_ = uint(packetEnd - headEnd - pressesBits - labelBits - MaxInputBits)
)

// ContentBits is how much a snapshot can say with so many bytes on the wire, in parts of up to a size.
func ContentBits(wireBytes, payload int) int {
	parts := min(max((wireBytes+payload+OverheadBytes-1)/(payload+OverheadBytes), 1), maxSnapshotParts*7/8)
	content := min(wireBytes-parts*OverheadBytes, parts*payload) - parts*HeadBytes
	if parts > 1 {
		// A last part that is mostly headers is not worth sending.
		content = max(content, (parts-1)*(payload-HeadBytes-tailBits/8)) - parts*(tailBits+runBits)/8
	}
	return max(content, LeastBytes-HeadBytes) * 8
}
