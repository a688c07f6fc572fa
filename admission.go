package hindcast

import (
	"errors"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// A ServerKey is a server's secret identity. The zero ServerKey has a server make a new one.
type ServerKey struct{ key secure.Key }

// LoadServerKey reads a key file, or makes one that only its owner can read if there is none. With
// the same key, invites survive a restart.
func LoadServerKey(path string) (ServerKey, error) {
	key, err := secure.LoadOrCreateKey(path)
	return ServerKey{key}, err
}

// Public returns the half of the key that invites pin.
func (k ServerKey) Public() PublicKey { return PublicKey(admit.FormatKey(k.key.Public())) }

// A PublicKey identifies a server, as 43 characters of base64url.
type PublicKey string

// An Invite says where a match is and, if it has a key, which server must answer there.
type Invite struct {
	// Addr is host:port.
	Addr string
	Room string
	Key  PublicKey
}

// ParseInvite reads what [Invite.String] wrote, or a bare host:port, which pins no key.
func ParseInvite(s string) (Invite, error) {
	parsed, err := admit.ParseInvite(s)
	if err != nil {
		return Invite{}, err
	}
	invite := Invite{Addr: parsed.Addr, Room: parsed.Room}
	if parsed.Key != nil {
		invite.Key = PublicKey(admit.FormatKey(*parsed.Key))
	}
	return invite, nil
}

// String returns hindcast://host:port/room#key, less the parts that are empty.
func (i Invite) String() string {
	s := admit.Invite{Addr: i.Addr, Room: i.Room}.String()
	if i.Key != "" {
		s += "#" + string(i.Key)
	}
	return s
}

// An Applicant is a client that asks to play.
type Applicant struct {
	// Identity is the subject of the client's ticket, or empty without one.
	Identity string
	// Name and Room are the client's own choice, unless its ticket gives them.
	Name, Room string
	// Addr is zero for a client in the same process.
	Addr netip.AddrPort
}

// A TicketChecker checks join tickets. Package ticket has one for signed JWTs.
type TicketChecker interface {
	// Redeem spends a ticket and returns the identity, and any name and room, that it gives. The
	// client is told the error, which may be a [Disconnect] to choose the reason.
	Redeem(token string, now time.Time) (Applicant, error)
}

// refusal turns a callback's error into what the client is told.
func refusal(err error, fallback Reason) admit.Ending {
	if err == nil {
		return admit.Ending{}
	}
	if d, ok := errors.AsType[Disconnect](err); ok && d.Reason != 0 {
		return d.ending()
	}
	if r, ok := errors.AsType[Reason](err); ok && r != 0 {
		return Disconnect{Reason: r}.ending()
	}
	return Disconnect{fallback, err.Error()}.ending()
}

// An entrance is the way in to one server, or to all the rooms of a [Rooms].
type entrance struct {
	*gate.Gate
	local     *transport.Memory // for Server.Connect
	endpoints []transport.Endpoint
}

// newEntrance opens the way in that a config describes.
func newEntrance(g *Game, c *ServerConfig) (e *entrance, err error) {
	e = &entrance{local: transport.NewMemory()}
	e.endpoints = append(slices.Clone(c.Endpoints), e.local)
	config := gate.Config{Endpoints: e.endpoints, Key: c.Key.key, Rand: c.Rand, Game: g.def.Identity(), Password: c.Password,
		Timeout: c.Timeout, Refused: (&refusalLog{log: c.logger()}).note}
	if tickets := c.Tickets; tickets != nil {
		config.Ticket = func(token string, now time.Time) (gate.Claims, admit.Ending) {
			a, err := tickets.Redeem(token, now)
			return gate.Claims{Identity: a.Identity, Name: a.Name, Room: a.Room}, refusal(err, ReasonBadTicket)
		}
	}
	if allow := c.Admit; allow != nil {
		config.Admit = func(a gate.Applicant) admit.Ending {
			return refusal(allow(Applicant{a.Identity, a.Name, a.Room, a.Addr.IP}), ReasonBanned)
		}
	}
	e.Gate, err = gate.New(config)
	return e, err
}

func (e *entrance) isLocal(c *gate.Conn) bool { return c.Endpoint() == transport.Endpoint(e.local) }

func (e *entrance) publicKey() PublicKey { return PublicKey(admit.FormatKey(e.PublicKey())) }

// close tells whoever is still connected, and closes the endpoints.
func (e *entrance) close(now time.Time) (err error) {
	e.Close(now)
	for _, endpoint := range e.endpoints {
		err = errors.Join(err, endpoint.Close())
	}
	return err
}

const (
	refusalsLogged = 10
	refusalPeriod  = 10 * time.Second
)

// A refusalLog keeps strangers from filling a log. The gate calls it under its lock.
type refusalLog struct {
	log              *slog.Logger
	since            time.Time
	logged, unlogged int
}

func (l *refusalLog) note(now time.Time, from transport.Addr, why admit.Ending) {
	if now.Sub(l.since) >= refusalPeriod {
		l.since, l.logged = now, 0
	}
	if l.logged == refusalsLogged {
		l.unlogged++
		return
	}
	log := logWhy(l.log, why)
	if l.unlogged > 0 {
		log = log.With("unlogged_before", l.unlogged)
	}
	log.Info("client refused", "addr", logAddr(from))
	l.logged, l.unlogged = l.logged+1, 0
}

func logWhy(log *slog.Logger, why admit.Ending) *slog.Logger {
	if log = log.With("reason", why.Reason.Label()); why.Detail != "" {
		return log.With("detail", why.Detail)
	}
	return log
}

func logAddr(a transport.Addr) string {
	if !a.IP.IsValid() {
		return "local"
	}
	return a.IP.String()
}
