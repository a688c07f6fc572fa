package hindcast

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// A ServerKey is a server's secret identity. The zero ServerKey has a server make a new one.
type ServerKey struct{ secretKey }

// Package transport/ice reads the secret, to prove to a rendezvous service that it holds the key.
type secretKey = private.Value[secure.Key]

// LoadServerKey reads a key file, or makes one that only its owner can read if there is none. With
// the same key, invites survive a restart.
func LoadServerKey(path string) (ServerKey, error) {
	key, err := secure.LoadOrCreateKey(path)
	return ServerKey{private.Wrap(key)}, err
}

// NewServerKey makes a key that is kept in no file.
func NewServerKey() (ServerKey, error) {
	key, err := secure.GenerateKey(nil)
	return ServerKey{private.Wrap(key)}, err
}

// ServerKeyFrom returns the key that 32 random and secret bytes make, for a server that keeps them elsewhere than in a file.
func ServerKeyFrom(secret [32]byte) ServerKey {
	key, _ := secure.GenerateKey(bytes.NewReader(secret[:])) // only too few bytes fail
	return ServerKey{private.Wrap(key)}
}

// Public returns the half of the key that invites pin.
func (k ServerKey) Public() PublicKey { return PublicKey(admit.FormatKey(private.Of(k).Public())) }

// A PublicKey identifies a server, as 43 characters of base64url.
type PublicKey string

// An Invite says where a match is and, if it has a key, which server must answer there.
type Invite struct {
	// Addr is host:port, or empty if there is a Rendezvous.
	Addr string
	Room string
	Key  PublicKey
	// Rendezvous, if set, is the URL of the service at which the server is found by its key. Package
	// transport/ice dials such an invite.
	Rendezvous string
}

// ParseInvite reads what [Invite.String] wrote, or a bare host:port, which pins no key.
func ParseInvite(s string) (Invite, error) {
	plain, scheme := meet.CutMark(s)
	parsed, err := admit.ParseInvite(plain)
	if err != nil {
		return Invite{}, err
	}
	invite := Invite{Addr: parsed.Addr, Room: parsed.Room}
	if parsed.Key != nil {
		invite.Key = PublicKey(admit.FormatKey(*parsed.Key))
	}
	if scheme == "" {
		return invite, nil
	}
	if invite.Key == "" {
		return Invite{}, fmt.Errorf("invite %q: it has no #key, by which its host is found; was it cut short?", s)
	}
	invite.Rendezvous = meet.Service{Scheme: scheme, Addr: invite.Addr}.String()
	invite.Addr = ""
	return invite, nil
}

// String returns hindcast://host:port/room#key, less the parts that are empty. With a Rendezvous, the
// host and port are the service's, and follow via@ or via-tls@.
func (i Invite) String() string {
	if i.Rendezvous != "" {
		i.Addr = meet.InviteAddr(i.Rendezvous)
	}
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
	// JoinData is what it brings, to be read with [JoinData.OfApplicant].
	JoinData Values
	// Resumed says that it is coming back to a seat that it has.
	Resumed bool
}

func (g *Game) applicant(a gate.Applicant) Applicant {
	var data Values
	for _, given := range wire.JoinDataOf(&g.def, a.ClientData, a.TicketData) {
		data = data.And(Values{&value{part: g.joinData[given.Type].part, joining: true, given: given}})
	}
	return Applicant{a.Identity, a.Name, a.Room, a.Addr.IP, data, a.Resumed}
}

// checkClientData judges the join data in a hello.
func (g *Game) checkClientData(encoded string) error {
	data, err := wire.ReadJoinData(&g.def, encoded, state.ByClient)
	return errors.Join(err, g.checkChosen(data))
}

// A TicketChecker checks join tickets. Package ticket has one for signed JWTs.
type TicketChecker interface {
	// Redeem spends a ticket and returns the identity, and any name, room and join data, that it
	// gives. It is called as [ServerConfig.Admit] is, and so may block, and its error is told likewise.
	Redeem(ctx context.Context, token string, now time.Time) (Applicant, error)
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
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return admit.Ending{Reason: admit.Unavailable, Detail: "it took too long"}
	}
	return Disconnect{Reason: fallback, Detail: err.Error()}.ending()
}

// checkedRefusal is refusal, and reports words that are too long to be sent whole.
func checkedRefusal(hook string, err error, fallback Reason, report func(error)) admit.Ending {
	why := refusal(err, fallback)
	if len(why.Detail) > admit.MaxDetail {
		report(fmt.Errorf("hindcast: a refusal from %s is %w: it is cut to %d bytes", hook, ErrTooLong, admit.MaxDetail))
	}
	return why
}

// newDoor opens the way in that a config describes, to one match or to rooms.
func newDoor(g *Game, c *ServerConfig, rooms bool) (*host.Door, error) {
	config := gate.Config{Endpoints: c.Endpoints, Key: private.Of(c.Key), Rand: c.Rand, Game: g.identity, Password: c.Password, Timeout: c.Timeout, Rooms: rooms,
		CheckData: g.checkClientData, AdmitTimeout: c.AdmitTimeout}
	if c.Saves != nil {
		config.Closing = admit.Restarting
	}
	report := logMistakes(c.Logger)
	if tickets := c.Tickets; tickets != nil {
		config.Ticket = func(ctx context.Context, token string, now time.Time) (gate.Claims, admit.Ending) {
			a, err := tickets.Redeem(ctx, token, now)
			data, badData := a.JoinData.joining(g, "the ticket's join data")
			claims := gate.Claims{Identity: a.Identity, Name: a.Name, Room: a.Room, Data: wire.WriteJoinData(&g.def, data)}
			return claims, checkedRefusal("Tickets", cmp.Or(err, badData), ReasonBadTicket, report)
		}
	}
	if allow := c.Admit; allow != nil {
		config.Admit = func(ctx context.Context, a gate.Applicant) (string, admit.Ending) {
			more, err := allow(ctx, g.applicant(a))
			if err != nil {
				return "", checkedRefusal("Admit", err, ReasonBanned, report)
			}
			given, err := more.joining(g, "what Admit returned")
			if err != nil {
				report(err)
				return "", admit.Ending{Reason: admit.Internal, Detail: "the server's join data for this player is not valid"}
			}
			return wire.WriteJoinData(&g.def, append(wire.JoinDataOf(&g.def, "", a.TicketData), given...)), admit.Ending{}
		}
	}
	return host.NewDoor(config, c.logger(), cmp.Or(c.Logger, slog.Default()))
}

// ticketLimit is how long a client waits for one call of [ClientConfig.Ticket].
const ticketLimit = time.Minute

// A ticketFetcher turns a function that may block into one that a client polls.
type ticketFetcher struct {
	fetch   func(context.Context) (string, error)
	errands *host.Errands
	cancel  context.CancelFunc // of the call under way, if there is one
	answer  atomic.Pointer[fetchedTicket]
}

type fetchedTicket struct {
	token string
	err   error
}

func (f *ticketFetcher) poll() (string, error) {
	if answer := f.answer.Swap(nil); answer != nil {
		f.stop()
		return answer.token, answer.err
	}
	if f.cancel == nil {
		var ctx context.Context
		ctx, f.cancel = context.WithCancel(context.Background())
		f.errands.Add(func() { f.call(ctx) })
	}
	return "", nil
}

func (f *ticketFetcher) call(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, ticketLimit)
	defer cancel()
	var answer fetchedTicket
	defer func() {
		if cause := recover(); cause != nil {
			answer.err = fmt.Errorf("ClientConfig.Ticket panicked: %v", cause)
		}
		f.answer.Store(&answer)
	}()
	answer.token, answer.err = f.fetch(ctx)
}

func (f *ticketFetcher) stop() {
	if f.cancel != nil {
		f.cancel()
		f.cancel = nil
	}
}
