package meet

// A Failure names the step at which a meeting failed. Only the name is sent, so a player is never
// shown a stranger's words.
type Failure string

// The failures.
const (
	Unreachable Failure = "unreachable"
	Version     Failure = "version"
	Busy        Failure = "busy"
	BadProof    Failure = "bad_proof"
	Replaced    Failure = "replaced"
	NoSuchHost  Failure = "no_such_host"
	HostSilent  Failure = "host_silent"
	HostBusy    Failure = "host_busy"
	UDPBlocked  Failure = "udp_blocked"
	HostBlocked Failure = "host_udp_blocked"
	RelayFull   Failure = "relay_full"
	NoPath      Failure = "no_path"
)

// Error says what failed, and what to do.
func (f Failure) Error() string {
	switch f {
	case Unreachable:
		return "the rendezvous service is unreachable: check its address and your connection"
	case Version:
		return "the rendezvous service is of another version: update whichever is older"
	case Busy:
		return "the rendezvous service is at a limit, for your address or for all: try again in a minute"
	case BadProof:
		return "the rendezvous service refused the proof of this key: use the URL that it prints"
	case Replaced:
		return "another host has registered with this key: stop it, or use another key file"
	case NoSuchHost:
		return "no such host at the rendezvous service: ask the host to start the game, or for a new invite"
	case HostSilent:
		return "the host does not answer the rendezvous service: ask them to check their connection"
	case HostBusy:
		return "the host has too many guests joining: try again in a minute"
	case UDPBlocked:
		return "UDP is blocked between you and the rendezvous service: allow it in the firewall at either end, or try another network"
	case HostBlocked:
		return "UDP is blocked between the host and the rendezvous service: ask the host to allow it, or to try another network"
	case RelayFull:
		return "the relay is full, and there is no direct path: try again later, or ask the host to use another service"
	case NoPath:
		return "no path to the host worked, direct or relayed: try again, and if it lasts tell whoever runs the rendezvous service"
	}
	return "the rendezvous service refused, for a reason that this version does not know"
}

// Evidence is what a guest has seen of an attempt that found no path in time.
type Evidence struct {
	// Introduced: the service named its STUN server. Answered: the host sent credentials.
	Introduced, Answered bool
	// UDPWorks: the STUN server answered. HostBlocked: the host says that it did not answer there.
	UDPWorks, HostBlocked bool
	// RelayFull: the relay was refused to either side.
	RelayFull bool
}

// Verdict names the first step that failed.
func (e Evidence) Verdict() Failure {
	switch {
	case !e.Introduced:
		return Unreachable
	case !e.UDPWorks:
		return UDPBlocked
	case !e.Answered:
		return HostSilent
	case e.HostBlocked:
		return HostBlocked
	case e.RelayFull:
		return RelayFull
	}
	return NoPath
}

// Note takes in a failure that the service or the host has sent, and reports whether it ends the
// attempt. After the others, a direct path may yet be found.
func (e *Evidence) Note(f Failure, relayOnly bool) (final bool) {
	switch f {
	case HostBlocked:
		e.HostBlocked = true
	case RelayFull:
		e.RelayFull = true
	default:
		return true
	}
	return relayOnly
}
