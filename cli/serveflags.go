package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/transport/web"
)

// serveSettings holds the flags of serve.
type serveSettings struct {
	*tool
	listen                               listen.Config
	publicAddr                           string
	rendezvous                           Rendezvous
	maxRooms, maxPlayers, bots, tickRate int
	playersPerIP, roomsPerIP, workers    int
	proxies                              []string
	maxRewind, grace, drain              time.Duration
	password, keyFile                    string
	ticketKeys                           []string
	record, metrics, web, inspect        string
	pprof, agones, check                 bool
	save                                 string
	saveEvery                            time.Duration
	agonesLinger                         time.Duration
	logFormat, logLevel                  string

	from origins
}

func (s *serveSettings) define(f *pflag.FlagSet) {
	f.SortFlags = false
	f.StringVar(&s.listen.Addr, "listen", listen.DefaultAddr, "`address` for UDP and for the page on TCP; :7777 opens it to other machines")
	f.StringVar(&s.publicAddr, "public-addr", "", "the `host:port` to print in the URL and invite, if players reach another")
	s.rendezvous.define(f)
	f.IntVar(&s.maxPlayers, "max-players", s.tool.maxPlayers(), "most players in each room, with any bots that are clients")
	f.IntVar(&s.maxRooms, "max-rooms", 64, "most rooms at one time")
	f.IntVar(&s.playersPerIP, "max-players-per-ip", s.Server.MaxPlayersPerAddress, "most seats in a room for one address, or -1 for any (default 3/4 of an open server's default room)")
	f.IntVar(&s.roomsPerIP, "max-rooms-per-ip", 0, "most rooms that one address may open, or -1 for any (default 1/4 of an open server's)")
	f.IntVar(&s.bots, "bots", 0, "bots in each room")
	f.IntVar(&s.tickRate, "tick-rate", cmp.Or(s.Server.TickRate, defaultTickRate), "ticks a second")
	f.DurationVar(&s.maxRewind, "max-rewind", orDefault(s.Server.MaxRewind, defaultMaxRewind), "how far back a shot may be judged")
	s.defineOwnFlags("serve", f)
	f.IntVar(&s.workers, "workers", s.Server.Workers, "the most cores for one match; 0 for as many as pay")
	f.DurationVar(&s.grace, "grace", orDefault(s.Server.Grace, time.Minute), "how long a lost player's seat is kept")
	f.DurationVar(&s.drain, "drain", 30*time.Second, "time that matches get to end after SIGTERM; none by default with --save")
	f.StringVar(&s.save, "save", "", "save the default room to `file` and others beside it, and restore them at start")
	f.DurationVar(&s.saveEvery, "save-every", cmp.Or(s.Server.SaveEvery, 2*time.Second), "time between saves")
	f.StringVar(&s.record, "record", "", "record the default room to `file`, and other matches beside it")

	definePassword(f, &s.password, "needed to join")
	f.StringSliceVar(&s.ticketKeys, ticketKeyFlag, nil, "admit only tickets signed by the public key in `file` (may be repeated)")
	f.StringVar(&s.keyFile, "key-file", "", "keep the server's key in `file`, so that invites survive a restart")
	f.StringVar(&s.listen.TLS.CertFile, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `file`, which is read again when it changes")
	f.StringVar(&s.listen.TLS.KeyFile, "tls-key", "", "the certificate's private key `file`")
	f.StringVar(&s.listen.TLS.Domain, "domain", "", "serve HTTPS with a certificate for `name` by ACME, and accept the authority's terms; TCP 443 must lead here")
	f.StringVar(&s.listen.TLS.Cache, "acme-cache", "", "keep that certificate in `folder` (default hindcast/acme in the user's configuration folder)")
	f.StringVar(&s.listen.TLS.Directory, "acme-url", "", "the authority's directory `URL` (default Let's Encrypt's)")
	f.StringVar(&s.listen.TLS.Email, "acme-email", "", "an `address` at which the authority may write")
	f.StringSliceVar(&s.proxies, "trusted-proxy", nil, "believe X-Forwarded-For and X-Forwarded-Host from a `CIDR` range or an address (may be repeated)")
	f.StringSliceVar(&s.listen.Origins, "origin", nil, "let pages at another `origin` connect (may be repeated)")
	f.IntVar(&s.listen.MaxConns, "max-web-conns", 1024, "most browsers at one time")
	f.IntVar(&s.listen.MaxConnsPerIP, "max-web-conns-per-ip", 64, "most browsers from one address")
	f.StringVar(&s.listen.WebTransportAddr, "webtransport-listen", "", "a second UDP `address`, for WebTransport (default a free port)")
	f.BoolVar(&s.listen.NoWebTransport, "no-webtransport", false, "leave browsers with WebSocket alone")
	f.StringVar(&s.web, "web", "", "serve the browser client that build-web wrote to `folder`, and compile none")

	f.StringVar(&s.metrics, "metrics", "", "serve /metrics, /healthz and /readyz at `address`")
	f.BoolVar(&s.pprof, "pprof", false, "serve /debug/pprof/ there too")
	f.StringVar(&s.inspect, "inspect", "", "serve the inspector for the live matches at `address`")
	f.BoolVar(&s.agones, "agones", false, "run as an Agones GameServer")
	f.DurationVar(&s.agonesLinger, "agones-linger", 30*time.Second, "how long an allocated server outlives its last player")
	f.StringVar(&s.logFormat, "log-format", "text", "text or json")
	f.StringVar(&s.logLevel, "log-level", "info", "debug, info, warn or error")
	f.String(configFlag, "", "read flags from a TOML `file`")
	f.String(defaultsFlag, "", "read from another such `file` whatever nothing else sets, as an image does")
	f.BoolVar(&s.check, "check", false, "check the settings, print them and exit")
}

// validate finds what can be found without opening a file or a socket.
func (s *serveSettings) validate() error {
	from := s.from
	errs := []error{
		from.reword(s.configure()),
		s.checkBots(s.bots),
		s.rendezvous.check(from),
		checkAddr(from.of("listen"), s.listen.Addr, true),
		checkAddr(from.of("public-addr"), s.publicAddr, false),
		checkAddr(from.of("webtransport-listen"), s.listen.WebTransportAddr, false),
		checkAddr(from.of("metrics"), s.metrics, false),
		checkAddr(from.of("inspect"), s.inspect, false),
		within(from.of("max-players"), s.maxPlayers, 1, 4096),
		within(from.of("max-rooms"), s.maxRooms, 1, 4096),
		within(from.of("max-players-per-ip"), s.playersPerIP, -1, 4096),
		within(from.of("max-rooms-per-ip"), s.roomsPerIP, -1, 4096),
		s.parseProxies(),
		s.settleTLS(),
		within(from.of("bots"), s.bots, 0, max(s.maxPlayers-1, 0)),
		within(from.of("tick-rate"), s.tickRate, 10, 256),
		within(from.of("max-rewind"), s.maxRewind, 0, 2*time.Second),
		within(from.of("workers"), s.workers, 0, 256),
		within(from.of("grace"), s.grace, 0, time.Hour),
		within(from.of("drain"), s.drain, 0, 24*time.Hour),
		within(from.of("save-every"), s.saveEvery, 10*time.Millisecond, time.Hour),
		within(from.of("agones-linger"), s.agonesLinger, time.Millisecond, 24*time.Hour),
		within(from.of("max-web-conns"), s.listen.MaxConns, 1, 1<<16),
		within(from.of("max-web-conns-per-ip"), s.listen.MaxConnsPerIP, 1, 1<<16),
	}
	if s.pprof && s.metrics == "" {
		errs = append(errs, fmt.Errorf("%s needs --metrics, the address at which to serve it", from.of("pprof")))
	}
	_, err := s.logger(io.Discard)
	return errors.Join(append(errs, err)...)
}

// rehearse finds what starting would find in the files and origins. It makes no file or socket.
func (s *serveSettings) rehearse() error {
	err := s.checkCertificate()
	if _, absent := os.Stat(s.keyFile); absent == nil {
		_, keyErr := hindcast.LoadServerKey(s.keyFile)
		err = errors.Join(err, keyErr)
	}
	for _, file := range [][2]string{{"save", s.save}, {"key-file", s.keyFile}, {"record", s.record}} {
		if folderErr := checkFolder(file[1]); file[1] != "" && folderErr != nil {
			return fmt.Errorf("%s: %w", s.from.of(file[0]), folderErr)
		}
	}
	browsers, webErr := web.New(web.Config{Origins: s.listen.Origins})
	if webErr == nil {
		webErr = browsers.Close()
	}
	return errors.Join(err, webErr)
}

func checkAddr(name, addr string, required bool) error {
	if addr == "" && !required {
		return nil
	}
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%s is %q, and must be a host:port such as 127.0.0.1:7777", name, addr)
	}
	return nil
}

func (s *serveSettings) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return nil, fmt.Errorf("%s is %q, and must be debug, info, warn or error", s.from.of("log-level"), s.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(s.logFormat) {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("%s is %q, and must be text or json", s.from.of("log-format"), s.logFormat)
}

// printSettings writes each flag's value, but not the password.
func printSettings(w io.Writer, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		value := f.Value.String()
		if f.Name == passwordFlag && value != "" {
			value = "(set)"
		}
		if f.Name != configFlag && f.Name != defaultsFlag && f.Name != "check" && f.Name != "help" && err == nil {
			_, err = fmt.Fprintf(w, "%-21s %s\n", f.Name, value)
		}
	})
	return err
}
