package hindcast

import "github.com/hindcast/hindcast/internal/conn/admit"

// A Reason is why a connection failed or ended. Each is an error, for use with errors.Is.
type Reason uint8

// The reasons.
const (
	// ReasonNoAnswer: the server never answered.
	ReasonNoAnswer = Reason(admit.NoAnswer)
	// ReasonTimeout: the other side fell silent.
	ReasonTimeout = Reason(admit.Timeout)
	// ReasonLeft: the player closed the client.
	ReasonLeft = Reason(admit.Left)
	// ReasonKicked: the game removed the player.
	ReasonKicked = Reason(admit.Kicked)
	// ReasonBanned: [ServerConfig.Admit] refused the player.
	ReasonBanned = Reason(admit.Banned)
	// ReasonFull: the match has its most players, counting those who may still resume.
	ReasonFull = Reason(admit.Full)
	// ReasonDraining: the server is stopping and takes no new players.
	ReasonDraining = Reason(admit.Draining)
	// ReasonShutdown: the server has stopped.
	ReasonShutdown = Reason(admit.Shutdown)
	// ReasonMatchEnded: the rules ended the match.
	ReasonMatchEnded = Reason(admit.MatchEnded)
	// ReasonMatchFailed: the match's rules panicked.
	ReasonMatchFailed = Reason(admit.MatchFailed)
	// ReasonReplaced: the same player, or another client with their ticket's identity, has connected.
	ReasonReplaced = Reason(admit.Replaced)
	// ReasonTooSlow: 16 MB of reliable data was waiting for the player's link, or 32 MB for a frame.
	// Their seat is given up.
	ReasonTooSlow = Reason(admit.TooSlow)
	// ReasonViolation: the other side broke the protocol or its limits.
	ReasonViolation = Reason(admit.Violation)
	// ReasonWrongProtocol: the other side has an incompatible version of Hindcast.
	ReasonWrongProtocol = Reason(admit.WrongProtocol)
	// ReasonWrongGame: the two sides' definitions or versions differ.
	ReasonWrongGame = Reason(admit.WrongGame)
	// ReasonWrongKey: the server is not the one that the invite pins.
	ReasonWrongKey = Reason(admit.WrongKey)
	// ReasonNeedPassword: the server wants a password.
	ReasonNeedPassword = Reason(admit.NeedPassword)
	// ReasonWrongPassword: the password is not the server's, or the server has none or cannot prove it.
	ReasonWrongPassword = Reason(admit.WrongPassword)
	// ReasonNeedTicket: the server wants a ticket.
	ReasonNeedTicket = Reason(admit.NeedTicket)
	// ReasonBadTicket: the ticket is malformed, forged or for another server.
	ReasonBadTicket = Reason(admit.BadTicket)
	// ReasonExpiredTicket: the ticket's time has passed.
	ReasonExpiredTicket = Reason(admit.ExpiredTicket)
	// ReasonUsedTicket: the ticket has been used before.
	ReasonUsedTicket = Reason(admit.UsedTicket)
	// ReasonUnsafeTicket: the client did not send its ticket, as neither a pinned key nor TLS authenticates the
	// server.
	ReasonUnsafeTicket = Reason(admit.UnsafeTicket)
	// ReasonNoRoom: the room does not exist and cannot be made.
	ReasonNoRoom = Reason(admit.NoRoom)
	// ReasonBadName: the name of the player or the room is too long, or is not printable text.
	ReasonBadName = Reason(admit.BadName)
	// ReasonTooManyGuesses: too many wrong passwords have come from this address.
	ReasonTooManyGuesses = Reason(admit.TooManyGuesses)
	// ReasonInternal: this side failed, as the detail says.
	ReasonInternal = Reason(admit.Internal)
	// ReasonUnavailable: [ServerConfig.Tickets] or [ServerConfig.Admit] could not decide. Trying again may work.
	ReasonUnavailable = Reason(admit.Unavailable)
	// ReasonRestarting: the server has saved the match and stopped. The player's seat is in the save.
	ReasonRestarting = Reason(admit.Restarting)
)

// Error describes the reason to a person.
func (r Reason) Error() string { return admit.Reason(r).String() }

// Label names the reason in snake case, for logs, metrics and JSON.
func (r Reason) Label() string { return admit.Reason(r).Label() }

// A Disconnect says why a connection failed or ended, with text to show the player. It is an error that wraps its
// [Reason].
type Disconnect struct {
	Reason Reason
	// Detail may be empty. It is cut to 255 bytes of printable text when sent.
	Detail string
	// ServerVersion is, with [ReasonWrongGame], the [Version] of the server's game, cut to 128 bytes.
	ServerVersion string
}

// Error gives the reason and then the detail.
func (d Disconnect) Error() string { return d.ending().String() }

// Unwrap returns the reason.
func (d Disconnect) Unwrap() error { return d.Reason }

func (d Disconnect) ending() admit.Ending {
	return admit.Ending{Reason: admit.Reason(d.Reason), Detail: d.Detail, Version: d.ServerVersion}
}

func disconnect(e admit.Ending) Disconnect { return Disconnect{Reason(e.Reason), e.Detail, e.Version} }
