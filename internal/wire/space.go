package wire

import (
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
)

// A datagram's space, from the outside in.
const (
	// IPBytes is the IPv4 and UDP headers, which a narrow link counts too.
	IPBytes = 28
	// OverheadBytes adds our own framing and the tag of the encryption.
	OverheadBytes = IPBytes + 19
	// MaxBytes is the most payload in one packet, and LeastBytes the least that a snapshot aims for.
	MaxBytes   = 1100
	LeastBytes = 120
)

// How far into a packet each section may reach, in bits. A snapshot's sections come in this order,
// so each is left at least the room between its own end and the one before.
const (
	// headEnd allows for acknowledgements with a few gaps, and the receipt.
	headEnd     = 64 * 8
	reliableEnd = headEnd + packetEnd/3
	effectsEnd  = packetEnd * 3 / 4
	eventsEnd   = packetEnd * 7 / 8
	packetEnd   = MaxBytes * 8

	// inputReliable is the share of an input packet that requests may take. The bundle has the rest.
	inputReliable = packetEnd / 5
)

// The largest things that a game may declare, in bits.
const (
	MaxRowBits     = 800 * 8 // an entity
	MaxValueBits   = 320 * 8 // an event or an effect
	MaxInputBits   = 128 * 8
	MaxMessageBits = (channel.MaxMessageBytes - 16) * 8 // a request or a message, less its own header

	// labelBits is room enough for what is said of a row, value or command besides its fields.
	labelBits = 400
	// pressesBits is room for a bundle's presses, even after the longest stall.
	pressesBits = 700 * 8
)

// The sums. A negative constant is no uint, so the package compiles only if each holds.
const (
	_ = uint(admit.MaxPayload - MaxBytes)
	// An effect, and so an event, fits beside a full share of reliable messages.
	_ = uint(effectsEnd - reliableEnd - labelBits - MaxValueBits)
	// An entity fits in a snapshot that has nothing else.
	_ = uint(packetEnd - headEnd - labelBits - MaxRowBits)
	// A bundle has room for its newest command beside all its presses, or beside the requests.
	_ = uint(packetEnd - headEnd - max(pressesBits, inputReliable) - labelBits - MaxInputBits)
)

// A space is one snapshot's size, and the shares of it that its sections take if there is more than
// fits. What is essential may go on to the section's end.
type space struct{ target, reliable, events int }

func snapshotSpace(targetBytes int) space {
	target := min(max(targetBytes, LeastBytes), MaxBytes) * 8
	return space{target: target, reliable: target / 3, events: target / 3}
}
