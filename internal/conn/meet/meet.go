// Package meet is what hosts, guests and a rendezvous service say to each other. Each message is a
// JSON object in a WebSocket's text frame. docs/invites.md gives their order.
package meet

import "net/netip"

// Protocol is the WebSocket subprotocol, which changes with any message's meaning.
const Protocol = "hindcast-meet-1"

const (
	// MaxMessageBytes bounds one message.
	MaxMessageBytes = 1024
	// MaxCandidates is how many of a peer's addresses are tried.
	MaxCandidates = 12
	// MaxMessages is how many one side of an introduction may send the other.
	MaxMessages = MaxCandidates + 4
)

// A Message has one of its parts set.
type Message struct {
	// Guest numbers the introduction, between the service and a host.
	Guest uint64 `json:"guest,omitempty"`

	// From the service.
	Challenge    []byte        `json:"challenge,omitempty"`
	Registered   bool          `json:"registered,omitempty"`
	Introduction *Introduction `json:"introduction,omitempty"`
	// Gone tells a host that a guest has nothing more to say.
	Gone bool `json:"gone,omitempty"`
	// Call asks a host to connect to CallPath with this token, and to serve its page there.
	Call string `json:"call,omitempty"`

	// From a host to the service.
	Registration *Registration `json:"registration,omitempty"`

	// Between a host and a guest.
	Credentials *Credentials `json:"credentials,omitempty"`
	Candidate   *Candidate   `json:"candidate,omitempty"`

	// From the service or a host.
	Failure Failure `json:"failure,omitempty"`
}

// A Registration answers a challenge.
type Registration struct {
	Key []byte `json:"key"`
	// Service is the host:port that was dialled. The proof covers it.
	Service   string `json:"service"`
	Proof     []byte `json:"proof"`
	RelayOnly bool   `json:"relayOnly,omitempty"`
	HasPage   bool   `json:"hasPage,omitempty"`
}

// An Introduction tells each side where STUN and TURN are.
type Introduction struct {
	// Host is empty if it is the service's own name.
	Host string `json:"host,omitempty"`
	Port uint16 `json:"port"`
	// Username and Password are for the relay, and are empty if it is full.
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	// RelayOnly says that one side or the other will use nothing else.
	RelayOnly bool `json:"relayOnly,omitempty"`
	// StandIn, for a host, takes the place of a relayed guest's address in limits and bans.
	StandIn netip.Addr `json:"standIn,omitzero"`
}

// Credentials are one side's for ICE.
type Credentials struct {
	Ufrag    string `json:"ufrag"`
	Password string `json:"password"`
	// Fingerprint is that of a DTLS certificate, as SDP writes its SHA-256. A guest that gives one is a
	// browser, and is sent its datagrams over a data channel.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// A Candidate is a UDP address at which one side may be reached.
type Candidate struct {
	Kind Kind       `json:"kind"`
	IP   netip.Addr `json:"ip"`
	Port uint16     `json:"port"`
}

// A Kind is a type of candidate, by its name in SDP.
type Kind string

// The kinds, from the most preferred.
const (
	Local     Kind = "host"
	Reflexive Kind = "srflx"
	Relay     Kind = "relay"
)

// Priority is ICE's priority for a candidate of this kind, or zero if there is no such kind.
func (k Kind) Priority() uint32 {
	const rest = 1<<24 - 1 // the highest local preference, and the first component
	switch k {
	case Local:
		return 126<<24 | rest
	case Reflexive:
		return 100<<24 | rest
	case Relay:
		return rest
	}
	return 0
}
