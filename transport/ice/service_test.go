package ice

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/turn/v5"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/testkit/nat"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
	"github.com/hindcast/hindcast/internal/tools/rendezvous"
	"github.com/hindcast/hindcast/transport"
)

// These tests speak to the service as hosts and guests would not.

func (w *world) open(m *nat.Machine, route string) *websocket.Conn {
	w.Helper()
	where, err := meet.ParseService(w.url())
	w.check(err)
	socket, err := service{where, machine{m}}.dial(w.Context(), route)
	w.check(err)
	w.Cleanup(func() { _ = socket.CloseNow() })
	return socket
}

func (w *world) read(conn meetsocket.Conn) meet.Message {
	w.Helper()
	m, err := conn.Read(w.Context())
	w.check(err)
	return m
}

func guestRoute(key hindcast.PublicKey) string {
	public, _ := admit.ParseKey(string(key))
	return meet.InvitePath + meet.HostID(public) + "/" + meet.ConnectName
}

func (w *world) introduce(m *nat.Machine, g *gallery) (meetsocket.Conn, *meet.Introduction) {
	conn := meetsocket.New(w.open(m, guestRoute(g.invite.Key)))
	return conn, w.read(conn).Introduction
}

// register claims one key with the proof of another, and returns the answer.
func (w *world) register(claimed hindcast.PublicKey, held hindcast.ServerKey, audience string) (meetsocket.Conn, meet.Message) {
	conn := meetsocket.New(w.open(w.Add(nat.Open), meet.HostPath))
	proof, err := private.Of(held).Prove(w.read(conn).Challenge, audience)
	w.check(err)
	public, _ := admit.ParseKey(string(claimed))
	conn.Write(meet.Message{Registration: &meet.Registration{Key: public[:], Service: audience, Proof: proof}})
	return conn, w.read(conn)
}

func (w *world) allocate(socket net.PacketConn, in *meet.Introduction) (*turn.Client, net.PacketConn, error) {
	client, err := turn.NewClient(&turn.ClientConfig{TURNServerAddr: w.addr().String(), Username: in.Username, Password: in.Password,
		Conn: socket, Net: &stdnet.Net{}, LoggerFactory: quiet})
	w.check(err)
	w.check(client.Listen())
	conn, err := client.Allocate()
	w.Cleanup(func() {
		if err == nil {
			_ = conn.Close()
		}
		client.Close()
		_ = socket.Close()
	})
	return client, conn, err
}

// rawPair registers a host and introduces a guest, and returns each one's relayed address.
func (w *world) rawPair() (host, guest net.PacketConn) {
	key := w.newKey()
	conn, _ := w.register(key.Public(), key, w.addr().String())
	_, forGuest := w.introduce(w.Add(nat.Open), &gallery{invite: hindcast.Invite{Key: key.Public()}})
	_, host, err := w.allocate(w.Add(nat.Open).Bind(0), w.read(conn).Introduction)
	w.check(err)
	_, guest, err = w.allocate(w.Add(nat.Open).Bind(0), forGuest)
	w.check(err)
	_, err = host.WriteTo([]byte("hello"), guest.LocalAddr())
	w.check(err)
	return host, guest
}

// count returns how many bytes a relayed address has been sent.
func count(conn net.PacketConn) (total int) {
	_ = conn.SetReadDeadline(time.Now().Add(time.Second))
	for buf := make([]byte, maxPacket); ; {
		n, _, err := conn.ReadFrom(buf)
		if err != nil {
			return total
		}
		total += n
	}
}

// bystander starts a relayed match, and fails the test if its picture ever freezes.
func (w *world) bystander() *gallery {
	g := w.host(w.Add(nat.Symmetric), HostConfig{})
	p := w.join(w.Add(nat.Symmetric), g, Config{}, transport.Relayed)
	w.Cleanup(func() {
		if p.longestFreeze() > 100*ms {
			w.Errorf("another match froze for %v", p.longestFreeze())
		}
	})
	return g
}

func TestOnlyAKeysHolderCanRegisterIt(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		g := w.bystander()
		own := w.newKey()
		if _, m := w.register(g.invite.Key, own, w.addr().String()); m.Failure != meet.BadProof {
			t.Errorf("another's key: %+v", m)
		}
		if _, m := w.register(own.Public(), own, "other.example.com:443"); m.Failure != meet.BadProof {
			t.Errorf("a proof that was made for another service: %+v", m)
		}
		if _, m := w.register(own.Public(), own, w.addr().String()); !m.Registered {
			t.Errorf("its own key: %+v", m)
		}
		w.join(w.Add(nat.FullCone), g, Config{}, transport.Direct)
	}, func(c *rendezvous.Config) { c.PublicAddr = "198.18.0.1:7780" })
}

func TestTheInvitesKeyPinsTheHostWhateverTheServiceDoes(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		impostor := w.host(w.Add(nat.Open), HostConfig{})
		endpoint, err := Dial(impostor.invite, Config{network: machine{w.Add(nat.Open)}})
		w.check(err)
		p := w.play(endpoint, w.newKey().Public(), "misled")
		w.await("a refusal", 3*time.Second, func() bool { return errors.Is(p.Err(), hindcast.ReasonWrongKey) })
	})
}

func TestTheRelayReachesOnlyTheOtherSideOfAPair(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		w.bystander()
		host, guest := w.rawPair()
		otherHost, otherGuest := w.rawPair()
		outsider := w.Add(nat.Open)
		far, near := outsider.Bind(9000), w.machine.Bind(9000)
		if _, err := guest.WriteTo([]byte("x"), &net.UDPAddr{IP: outsider.Public().AsSlice(), Port: 9000}); err == nil || !strings.Contains(err.Error(), "403") {
			t.Errorf("permission for an outsider: %v", err)
		}
		// A client has permission to receive only from an address that it has sent to.
		for _, pair := range [][2]net.PacketConn{{host, guest}, {guest, host}, {otherHost, otherGuest}, {otherGuest, otherHost}} {
			_, _ = pair[0].WriteTo(nil, pair[1].LocalAddr())
		}
		for _, conn := range []net.PacketConn{host, guest} {
			for _, to := range []net.Addr{&net.UDPAddr{IP: w.machine.Public().AsSlice(), Port: 9000}, otherHost.LocalAddr(), otherGuest.LocalAddr()} {
				_, _ = conn.WriteTo([]byte("12345678"), to)
			}
		}
		// Each pair has the same two addresses, so one datagram each way is for the sender's own peer.
		got := [...]int{count(host), count(guest), count(otherHost), count(otherGuest), far.Waiting(), near.Waiting()}
		if got != [...]int{8, 8, 0, 0, 0, 0} || w.metric(`dropped_datagrams_total{reason="misaddressed"}`) < 4 {
			t.Errorf("bytes and datagrams received: %v", got)
		}
	})
}

// reflected stands for a client that forges its source: it sends from one socket, and learns what it can
// at another.
type reflected struct {
	*nat.Socket
	forged *nat.Socket
}

func (r reflected) WriteTo(data []byte, to net.Addr) (int, error) {
	if m := (&stun.Message{Raw: data}); m.Decode() == nil && m.Contains(stun.AttrMessageIntegrity) {
		return r.forged.WriteTo(data, to)
	}
	return r.Socket.WriteTo(data, to)
}

func TestACredentialIsOfNoUseElsewhereOrLater(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		g := w.bystander()
		away := w.Add(nat.Open)
		_, in := w.introduce(away, g)
		victim := w.Add(nat.Open).Bind(0)
		_, _, _ = w.allocate(reflected{away.Bind(0), victim}, in)
		buf := make([]byte, maxPacket)
		n, _, _ := victim.ReadFrom(buf)
		if m := (&stun.Message{Raw: buf[:n]}); m.Decode() != nil || m.Type.Class != stun.ClassErrorResponse {
			t.Errorf("an allocation for an address that never heard the challenge: %v", m)
		}
		if _, _, err := w.allocate(away.Bind(0), &meet.Introduction{Username: in.Username, Password: "guess"}); err == nil {
			t.Error("a wrong password was taken")
		}
		made := 0
		for range 6 {
			if _, _, err := w.allocate(away.Bind(0), in); err == nil {
				made++
			}
		}
		_, late := w.introduce(away, g)
		time.Sleep(21 * time.Second)
		if _, _, err := w.allocate(away.Bind(0), late); err == nil || made != 4 || w.metric("relayed") != 1 {
			t.Errorf("%d allocations with one credential; after 21 s: %v", made, err)
		}
	})
}

func TestAFloodIsCutToItsQuota(t *testing.T) {
	for name, limit := range map[string]func(*rendezvous.Limits){
		"guest":   func(l *rendezvous.Limits) { l.Rate = 50_000 },
		"host":    func(l *rendezvous.Limits) { l.RatePerHost = 50_000 },
		"address": func(l *rendezvous.Limits) { l.RatePerIP = 50_000 },
	} {
		inWorld(t, 100*ms, func(w *world) {
			w.bystander()
			host, guest := w.rawPair()
			for range 400 { // 200 kB a second, for two
				_, _ = guest.WriteTo(make([]byte, 1000), host.LocalAddr())
				time.Sleep(5 * ms)
			}
			if got := count(host); got < 100_000 || got > 150_000 {
				t.Errorf("%d bytes passed a quota for the %s of a second's burst and 50,000 a second", got, name)
			}
		}, func(c *rendezvous.Config) { limit(&c.Limits) })
	}
}

func TestPlacesAreLimitedForEachHostAndAddress(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		refused := func(m *nat.Machine, g *gallery) {
			t.Helper()
			p := w.dial(m, g.invite, Config{RelayOnly: true})
			w.await("a refusal", time.Second, func() bool { return errors.Is(transport.StatusOf(p.endpoint).Err, ErrRelayFull) })
		}
		home, away := w.Add(nat.Open), w.Add(nat.Open)
		first, second := w.host(home, HostConfig{}), w.host(w.Add(nat.Open), HostConfig{})
		if _, err := w.listen(home, w.newKey(), HostConfig{}); !errors.Is(err, ErrBusy) {
			t.Errorf("a second host at one address: %v", err)
		}
		leaver := w.join(away, first, Config{RelayOnly: true}, transport.Relayed)
		w.join(away, first, Config{RelayOnly: true}, transport.Relayed)
		refused(w.Add(nat.Open), first)
		w.join(w.Add(nat.Open), first, Config{}, transport.Direct)
		w.join(away, second, Config{RelayOnly: true}, transport.Relayed)
		refused(away, second)
		w.check(leaver.Close())
		w.join(away, second, Config{RelayOnly: true}, transport.Relayed)
	}, func(c *rendezvous.Config) {
		c.Limits.HostsPerIP = 1
		c.Limits.RelayedPerHost = 2
		c.Limits.RelayedPerIP = 3
	})
}

func TestJunkDisturbsNobody(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		g := w.bystander()
		away := w.Add(nat.Open)
		socket := away.Bind(0)
		chance := rand.NewChaCha8([32]byte{})
		for i := range 6000 {
			data := make([]byte, chance.Uint64()%1600)
			_, _ = chance.Read(data)
			if method := stun.Method(i / 2 % 12); i%2 == 0 {
				request := stun.MustBuild(stun.TransactionID, stun.NewType(method, stun.ClassRequest))
				request.Add(stun.AttrType(chance.Uint64()%40), data[:len(data)%50])
				data = request.Raw
			}
			_, _ = socket.WriteToUDPAddrPort(data, w.addr())
			if i%100 == 0 {
				time.Sleep(10 * ms)
			}
		}
		for _, text := range []string{
			``, `[]`, `null`, `{"credentials":{}}`, `{"credentials":{"ufrag":"a","password":"b","fingerprint":"c"}}`, `{"failure":"replaced"}`, `{"call":"x"}`,
			`{"candidate":{}}`, `{"candidate":{"kind":"relay","ip":"::","port":0}}`, `{"candidate":{"kind":"host","ip":"name.local"}}`,
			`{"guest":1,"gone":true}`, `{"registration":{"key":"AA=="}}`, strings.Repeat("x", 5000),
			`{"credentials":{"ufrag":"` + strings.Repeat("<", 900) + `"}}`,
		} {
			for _, route := range []string{meet.HostPath, guestRoute(g.invite.Key)} {
				conn := w.open(away, route)
				for range 20 {
					_ = conn.Write(w.Context(), websocket.MessageText, []byte(text))
				}
			}
			time.Sleep(300 * ms)
			if hosts := w.metric("hosts"); hosts != 1 {
				t.Errorf("%v hosts after %.40s", hosts, text)
			}
		}
		if w.metric(`dropped_datagrams_total{reason="junk"}`) < 2000 || w.metric(`dropped_datagrams_total{reason="throttled"}`) == 0 {
			t.Error("the junk was not counted")
		}
		w.join(w.Add(nat.Symmetric), g, Config{}, transport.Relayed)
	})
}

func (w *world) get(url string, header http.Header) (*http.Response, []byte) {
	w.Helper()
	request, err := http.NewRequest(http.MethodGet, url, nil)
	w.check(err)
	request.Header = header
	response, err := (&http.Transport{DialContext: w.Add(nat.Open).DialContext, DisableKeepAlives: true}).RoundTrip(request)
	w.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.check(err)
	return response, body
}

//nolint:bodyclose // get closes them
func TestAHostsPageIsPassedOnInASandbox(t *testing.T) {
	large := bytes.Repeat([]byte("0123456789"), 100_000)
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "a=b")
		w.Header().Set("Content-Security-Policy", "default-src *")
		w.Header().Set("Location", "http://elsewhere.example.com")
		if r.URL.Path == "/art/big file" && r.Header.Get("Cookie") == "" && r.URL.RawQuery == "" {
			_, _ = w.Write(large)
		}
	})
	inWorld(t, 100*ms, func(w *world) {
		h, err := w.listen(w.Add(nat.Symmetric), w.newKey(), HostConfig{Page: page})
		w.check(err)
		link, _, _ := strings.Cut(h.PageURL(), "#")
		began := time.Now()
		response, body := w.get(link+"art/big%20file?password=x", http.Header{"Cookie": {"secret=1"}})
		header := response.Header
		if !bytes.Equal(body, large) || header.Get("Set-Cookie")+header.Get("Location") != "" || !strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%d bytes, with %v", len(body), header)
		}
		if took := time.Since(began); took < 4*time.Second {
			t.Errorf("1 MB took %v at 200 kB a second", took)
		}
		for _, path := range []string{"/invite/", "/invite", "/invite/x/", "/call/x", "/metrics"} {
			if response, body := w.get(w.url()+path, http.Header{}); response.StatusCode != http.StatusNotFound {
				t.Errorf("%s: %s: %s", path, response.Status, body)
			}
		}
	}, func(c *rendezvous.Config) { c.Limits.RatePerHost = 200_000 })
}

//nolint:bodyclose // get closes them
func TestAForwardedAddressIsBelievedOnlyFromATrustedProxy(t *testing.T) {
	inWorld(t, 10*ms, func(w *world) {
		proxy, stranger := w.Add(nat.Open), w.Add(nat.Open)
		admitted := func(m *nat.Machine, forwarded string) bool {
			socket, _, err := websocket.Dial(w.Context(), w.url()+meet.HostPath, &websocket.DialOptions{Subprotocols: []string{meet.Protocol},
				HTTPClient: &http.Client{Transport: &http.Transport{DialContext: m.DialContext}}, HTTPHeader: http.Header{"X-Forwarded-For": {forwarded}}})
			w.check(err)
			w.Cleanup(func() { _ = socket.CloseNow() })
			return w.read(meetsocket.New(socket)).Challenge != nil
		}
		got := [...]bool{admitted(proxy, "203.0.113.1"), admitted(proxy, "203.0.113.2"), admitted(proxy, "203.0.113.3, 203.0.113.2"),
			admitted(stranger, "203.0.113.4"), admitted(stranger, "203.0.113.5")}
		if got != [...]bool{true, true, false, true, false} {
			t.Errorf("with one host for each address, these were admitted: %v", got)
		}
	}, func(c *rendezvous.Config) {
		c.Limits.HostsPerIP = 1
		c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("198.18.0.2/32")}
	})
}
