// Package admit holds what both ends of a connection agree on above the encryption: the control
// messages, the reasons for which a connection ends, invites and the limits on all of them.
package admit

import "strconv"

// A Reason says why a connection failed or ended. Its values travel on the wire, so new ones go last.
type Reason uint8

// The ways in which a connection fails or ends.
const (
	None Reason = iota
	NoAnswer
	Timeout
	Left
	Kicked
	Banned
	Full
	Draining
	Shutdown
	MatchEnded
	MatchFailed
	Replaced
	TooSlow
	Violation
	WrongProtocol
	WrongGame
	WrongKey
	NeedPassword
	WrongPassword
	NeedTicket
	BadTicket
	ExpiredTicket
	UsedTicket
	UnsafeTicket
	NoRoom
	BadName
	TooManyGuesses
	Internal
	Unavailable
	Restarting

	// Reasons is how many reasons there are, None included.
	Reasons = iota
)

var reasons = [Reasons]struct{ label, text string }{
	None:           {"none", "not ended"},
	NoAnswer:       {"no_answer", "the server did not answer"},
	Timeout:        {"timeout", "the connection timed out"},
	Left:           {"left", "the player left"},
	Kicked:         {"kicked", "kicked"},
	Banned:         {"banned", "banned"},
	Full:           {"full", "the server is full"},
	Draining:       {"draining", "the server is taking no new players"},
	Shutdown:       {"shutdown", "the server shut down"},
	MatchEnded:     {"match_ended", "the match ended"},
	MatchFailed:    {"match_failed", "the match failed"},
	Replaced:       {"replaced", "replaced by a newer connection"},
	TooSlow:        {"too_slow", "too slow to keep up"},
	Violation:      {"violation", "protocol violation"},
	WrongProtocol:  {"wrong_protocol", "the server speaks another protocol version"},
	WrongGame:      {"wrong_game", "the server runs a different game"},
	WrongKey:       {"wrong_key", "the server's key is not the one in the invite"},
	NeedPassword:   {"need_password", "the server needs a password"},
	WrongPassword:  {"wrong_password", "wrong password"},
	NeedTicket:     {"need_ticket", "the server needs a ticket"},
	BadTicket:      {"bad_ticket", "the ticket is not valid"},
	ExpiredTicket:  {"expired_ticket", "the ticket has expired"},
	UsedTicket:     {"used_ticket", "the ticket was already used"},
	UnsafeTicket:   {"unsafe_ticket", "a ticket is shown only to a pinned key or over verified TLS"},
	NoRoom:         {"no_room", "no such room"},
	BadName:        {"bad_name", "the name is not allowed"},
	TooManyGuesses: {"too_many_guesses", "too many wrong passwords from this address"},
	Internal:       {"internal", "internal error"},
	Unavailable:    {"unavailable", "the server could not check the player; try again"},
	Restarting:     {"restarting", "the server is restarting, and has kept the match"},
}

// String describes the reason to a person.
func (r Reason) String() string {
	if r >= Reasons {
		return "unknown reason " + strconv.Itoa(int(r))
	}
	return reasons[r].text
}

// Label names the reason in snake case, from a bounded set, for metrics and JSON.
func (r Reason) Label() string {
	if r >= Reasons {
		return "unknown"
	}
	return reasons[r].label
}

// An Ending is a reason with words for the player. The zero Ending means that nothing has ended.
type Ending struct {
	Reason Reason
	// Detail is cut to MaxDetail bytes of printable text when it is sent or received.
	Detail string
	// Version is that of the server's game. It travels only with WrongGame, cut to MaxVersion bytes.
	Version string
}

// String gives the reason, followed by the detail if there is one.
func (e Ending) String() string {
	if e.Detail == "" {
		return e.Reason.String()
	}
	return e.Reason.String() + ": " + e.Detail
}
