package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/base/forwarded"
	"github.com/hindcast/hindcast/internal/base/textfile"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/internal/tools/rendezvous"
	"github.com/hindcast/hindcast/internal/tools/site"
)

func init() { commands = append(commands, rendezvousCommand) }

type rendezvousFlags struct {
	config                   rendezvous.Config
	listen, udp, metrics     string
	publicURL, publicUDP     string
	certFile, keyFile        string
	turnAddr, turnSecretFile string
	proxies                  []string
	logFormat, logLevel      string
}

// A limitFlag is one of the service's limits.
type limitFlag struct {
	name, usage string
	value       *int
}

func (f *rendezvousFlags) limits() []limitFlag {
	l := &f.config.Limits
	return []limitFlag{
		{"max-hosts", "most hosts at one time", &l.Hosts},
		{"max-hosts-per-ip", "most hosts at one address", &l.HostsPerIP},
		{"max-relayed", "most relayed guests", &l.Relayed},
		{"max-relayed-per-host", "most relayed guests of one host", &l.RelayedPerHost},
		{"max-relayed-per-ip", "most relayed guests who are at one address, or whose hosts are", &l.RelayedPerIP},
		{"relay-rate", "`bytes` a second that are relayed each way for one guest", &l.Rate},
		{"relay-rate-per-host", "`bytes` a second for one host and its guests", &l.RatePerHost},
		{"relay-rate-per-ip", "`bytes` a second for one address", &l.RatePerIP},
	}
}

func rendezvousCommand() *cobra.Command {
	f := rendezvousFlags{config: rendezvous.Config{Limits: rendezvous.DefaultLimits}}
	cmd := &cobra.Command{
		Use:   "rendezvous [--listen ADDR]",
		Short: "Introduce guests to hosts across NATs, with STUN and a relay",
		Long: "Run the service that play --rendezvous and serve --rendezvous go through, for any game. It serves\n" +
			"HTTP on TCP at --listen, and STUN and TURN on UDP at the same port. It keeps nothing on disk.\n" +
			"Standard output gets its URL. docs/invites.md has the rest.",
		Example: "  hindcast rendezvous --listen :7780\n  hindcast play --rendezvous http://203.0.113.5:7780",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7780", "`address` for HTTP on TCP; :7780 opens it to other machines")
	flags.StringVar(&f.udp, "udp-listen", "", "`address` for STUN and the relay (default that of --listen)")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` that hosts use; they can then register by no other")
	flags.StringVar(&f.publicUDP, "public-udp", "", "the `host:port` at which others reach the UDP port, if not the URL's host and that port")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the certificate's private key `file`")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "believe X-Forwarded-For from a `CIDR` range or an address (may be repeated)")
	flags.BoolVar(&f.config.NoPages, "no-pages", false, "do not pass hosts' pages on to browsers")
	flags.StringVar(&f.turnAddr, "turn", "", "name the STUN and TURN server at this UDP `host:port`, and run none")
	flags.StringVar(&f.turnSecretFile, "turn-secret-file", "", "the `file` that holds that server's shared secret")
	for _, limit := range f.limits() {
		flags.IntVar(limit.value, limit.name, *limit.value, limit.usage)
	}
	flags.StringVar(&f.metrics, "metrics", "", "serve /metrics, /healthz and /readyz at `address`")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	return cmd
}

// check completes the config from the flags, and opens no socket.
func (f *rendezvousFlags) check(cmd *cobra.Command) (err error) {
	for _, limit := range f.limits() {
		if *limit.value < 1 {
			return fmt.Errorf("--%s is %d, and must be at least 1", limit.name, *limit.value)
		}
	}
	if _, _, err := net.SplitHostPort(f.listen); err != nil {
		return fmt.Errorf("--listen is %q, and must be a host:port such as 127.0.0.1:7780", f.listen)
	}
	if f.publicURL != "" {
		public, err := meet.ParseService(f.publicURL)
		if err != nil {
			return fmt.Errorf("--public-url: %w", err)
		}
		f.config.PublicAddr = public.Addr
	}
	if f.publicUDP != "" {
		f.config.PublicUDP, err = parseHostPort("--public-udp", f.publicUDP)
		if err != nil {
			return err
		}
	}
	for _, text := range f.proxies {
		prefix, err := forwarded.ParseProxy(text)
		if err != nil {
			return fmt.Errorf("--trusted-proxy is %q, and must be an address or a CIDR range such as 10.0.0.0/8", text)
		}
		f.config.TrustedProxies = append(f.config.TrustedProxies, prefix)
	}
	return cmp.Or(f.checkOutside(cmd), f.checkLog(cmd.ErrOrStderr()))
}

func (f *rendezvousFlags) checkOutside(cmd *cobra.Command) error {
	if (f.turnAddr == "") != (f.turnSecretFile == "") {
		return errors.New("--turn and --turn-secret-file must be given together")
	}
	if f.turnAddr == "" {
		return nil
	}
	for _, name := range []string{"udp-listen", "public-udp", "max-relayed", "max-relayed-per-host", "max-relayed-per-ip", "relay-rate"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for the relay inside, which --turn replaces", name)
		}
	}
	addr, err := parseHostPort("--turn", f.turnAddr)
	if err != nil {
		return err
	}
	secret, err := readSecret(f.turnSecretFile)
	if err != nil {
		return fmt.Errorf("--turn-secret-file: %w", err)
	}
	f.config.Outside = &rendezvous.Outside{Addr: addr, Secret: secret}
	return nil
}

func (f *rendezvousFlags) checkLog(w io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("--log-level is %q, and must be debug, info, warn or error", f.logLevel)
	}
	switch strings.ToLower(f.logFormat) {
	case "text":
		f.config.Logger = slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
	case "json":
		f.config.Logger = slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
	default:
		return fmt.Errorf("--log-format is %q, and must be text or json", f.logFormat)
	}
	return nil
}

func parseHostPort(flag, text string) (rendezvous.HostPort, error) {
	host, portText, _ := net.SplitHostPort(text)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 || host == "" || len(host) > 253 {
		return rendezvous.HostPort{}, fmt.Errorf("%s is %q, and must be a host:port such as turn.example.com:3478", flag, text)
	}
	return rendezvous.HostPort{Host: host, Port: uint16(port)}, nil
}

func readSecret(path string) (string, error) {
	const maxSecretBytes = 4 << 10
	text, err := textfile.ReadFile(path, maxSecretBytes)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(text)
	if secret == "" || strings.ContainsFunc(secret, unicode.IsControl) {
		return "", fmt.Errorf("%s must hold the secret alone, on one line", path)
	}
	return secret, nil
}

func (f *rendezvousFlags) run(cmd *cobra.Command) (err error) {
	if err := f.check(cmd); err != nil {
		return err
	}
	certificates, err := site.LoadTLS(f.certFile, f.keyFile)
	if err != nil {
		return err
	}
	var monitor net.Listener
	if f.metrics != "" {
		monitor, err = net.Listen("tcp", f.metrics)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer monitor.Close()
	}
	tcp, err := f.bind()
	if err != nil {
		return err
	}
	defer tcp.Close()
	service, err := rendezvous.New(f.config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	text := fmt.Sprintf("%-9s %s\n", "url:", f.url(tcp.Addr(), certificates != nil))
	if monitor != nil {
		text += fmt.Sprintf("%-9s http://%s/metrics\n", "metrics:", monitor.Addr())
		go func() {
			if err := site.Serve(ctx, monitor, service.Monitor(), nil); err != nil {
				f.config.Logger.Error("metrics are no longer served", "error", err.Error())
			}
		}()
	}
	_, _ = io.WriteString(cmd.OutOrStdout(), text) // the service is of use without it
	udp := f.turnAddr
	if udp == "" {
		udp = f.config.UDP.LocalAddr().String()
	}
	f.config.Logger.Info("listening", "addr", tcp.Addr().String(), "udp", udp)
	return site.Serve(ctx, tcp, service, certificates, f.config.TrustedProxies...)
}

// bind opens the TCP port, and the UDP one if the relay is inside. Port 0 finds one that is free for both.
func (f *rendezvousFlags) bind() (net.Listener, error) {
	const attempts, bufferBytes = 20, 4 << 20
	name, wanted, _ := net.SplitHostPort(f.listen)
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", f.listen)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		if f.config.Outside != nil {
			return tcp, nil
		}
		ip, port, _ := net.SplitHostPort(tcp.Addr().String())
		if net.ParseIP(ip).IsUnspecified() {
			ip = name
		}
		udp, err := net.ListenPacket("udp", cmp.Or(f.udp, net.JoinHostPort(ip, port)))
		if err == nil {
			_ = udp.(*net.UDPConn).SetReadBuffer(bufferBytes) // the system may grant less
			_ = udp.(*net.UDPConn).SetWriteBuffer(bufferBytes)
			f.config.UDP = udp
			return tcp, nil
		}
		_ = tcp.Close()
		if wanted != "0" || f.udp != "" || attempt == attempts {
			return nil, fmt.Errorf("the port for STUN and the relay: %w", err)
		}
	}
}

// url returns the URL to give to hosts. On a wildcard bind it names one of this computer's addresses.
func (f *rendezvousFlags) url(bound net.Addr, secure bool) string {
	if f.publicURL != "" {
		return f.publicURL
	}
	name, _, _ := net.SplitHostPort(f.listen)
	ip, port, _ := net.SplitHostPort(bound.String())
	if net.ParseIP(ip).IsUnspecified() {
		name = cmp.Or(listen.OwnAddress(), "localhost")
	}
	if secure {
		return "https://" + net.JoinHostPort(name, port)
	}
	return "http://" + net.JoinHostPort(name, port)
}
