package ice

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/testkit/nat"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
)

// All of this is on the simulated internet. A goroutine that outlasts a world fails its test.

// meeting has a message of each sort that one side of an introduction is sent, a line each.
const meeting = `{"guest":1,"introduction":{"port":7780,"username":"u","password":"p","standIn":"fd00::1"}}
{"guest":1,"credentials":{"ufrag":"abcd","password":"0123456789abcdef012345","fingerprint":"AB:CD"}}
{"guest":1,"candidate":{"kind":"host","ip":"2001:db8::1","port":5000}}
{"guest":1,"candidate":{"kind":"srflx","ip":"203.0.113.9","port":5000}}
{"guest":1,"candidate":{"kind":"relay","ip":"203.0.113.1","port":7780}}
{"guest":1,"failure":"relay_full"}
{"call":"token"}
{"guest":1,"gone":true}`

// say sends each line as a message, and reads whatever comes back.
func say(ctx context.Context, socket *websocket.Conn, lines string) {
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = socket.Read(ctx)
		}
	}()
	for line := range strings.Lines(lines[:min(len(lines), 4*meet.MaxMessageBytes)]) {
		if socket.Write(ctx, websocket.MessageText, []byte(line)) != nil {
			return
		}
		time.Sleep(10 * ms)
	}
}

// FuzzFromService has a service say anything to a host that has registered, and to a guest.
func FuzzFromService(f *testing.F) {
	f.Add(meeting)
	f.Add(strings.Replace(meeting, `"port":7780`, `"host":"203.0.113.7","port":1,"relayOnly":true`, 1))
	f.Add(`{"failure":"replaced"}`)
	f.Fuzz(func(t *testing.T, lines string) {
		inWorld(t, 20*ms, func(w *world) {
			w.machine = w.Add(nat.Open)
			liar := &http.Server{Handler: http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
				socket, err := websocket.Accept(response, r, &websocket.AcceptOptions{Subprotocols: []string{meet.Protocol}})
				if err != nil {
					return
				}
				defer socket.CloseNow() //nolint:errcheck // the test is over
				if r.URL.Path == meet.HostPath {
					conn := meetsocket.New(socket)
					conn.Write(meet.Message{Challenge: []byte(strings.Repeat("c", 32))})
					conn.Write(meet.Message{Registered: true})
				}
				say(w.Context(), socket, lines)
				<-w.Context().Done()
			})}
			go liar.Serve(w.machine.Listen(servicePort)) //nolint:errcheck // it ends when it is closed
			defer liar.Close()
			host, err := w.listen(w.Add(nat.Open), w.newKey(), HostConfig{Page: http.NotFoundHandler()})
			w.check(err)
			guest, err := Dial(host.Invite(), Config{network: machine{w.Add(nat.Open)}})
			w.check(err)
			defer guest.Close()
			w.await("the guest to give up", attemptLimit+time.Second, func() bool { return guest.Status().Final })
		})
	})
}

// FuzzToService has a stranger, a guest and a host say anything to a service, and sends it any HTTP request.
func FuzzToService(f *testing.F) {
	const ending = " HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: 192.0.2.1\r\nIf-None-Match: x\r\n\r\n"
	f.Add(meeting, "GET /invite/ID/a/%2e%2e/b.js"+ending)
	f.Add(`{"registration":{"key":"AA==","service":"a:1","proof":"AA=="}}`, "HEAD /call/token"+ending)
	f.Add("null", "GET /invite/ID/connect?relay-only HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: "+meet.Protocol+"\r\n\r\n")
	f.Fuzz(func(t *testing.T, lines, request string) {
		inWorld(t, 20*ms, func(w *world) {
			key, away := w.newKey(), w.Add(nat.Open)
			_, err := w.listen(w.Add(nat.Open), key, HostConfig{Page: http.NotFoundHandler()})
			w.check(err)
			say(w.Context(), w.open(away, meet.HostPath), lines)
			say(w.Context(), w.open(away, guestRoute(key.Public())), lines)

			other := w.newKey()
			host, _ := w.register(other.Public(), other, w.addr().String())
			w.introduce(away, &gallery{invite: hindcast.Invite{Key: other.Public()}})
			for line := range strings.Lines(lines[:min(len(lines), 4*meet.MaxMessageBytes)]) {
				var m meet.Message
				if json.Unmarshal([]byte(line), &m) == nil {
					host.Write(m)
				}
			}
			host.Close()

			conn, err := away.DialContext(w.Context(), "tcp", w.addr().String())
			w.check(err)
			public, _ := admit.ParseKey(string(key.Public()))
			go io.Copy(io.Discard, conn)                                                    //nolint:errcheck // any answer will do
			go io.WriteString(conn, strings.Replace(request, "ID", meet.HostID(public), 1)) //nolint:errcheck // so will none
			time.Sleep(time.Second)
			_ = conn.Close()
			if hosts := w.metric("hosts"); hosts != 1 {
				t.Errorf("there are %v hosts", hosts)
			}
		})
	})
}

// FuzzRelay has a guest with an allocation send the relay any datagram: as it is, and signed if it is STUN.
func FuzzRelay(f *testing.F) {
	peer := []byte{0, 1, 0x3f, 0x76, 0xea, 0x12, 0xd5, 0x43}
	for _, method := range []stun.Method{stun.MethodBinding, stun.MethodAllocate, stun.MethodRefresh, stun.MethodCreatePermission, stun.MethodChannelBind, stun.MethodSend} {
		class := stun.ClassRequest
		if method == stun.MethodSend {
			class = stun.ClassIndication
		}
		f.Add(stun.MustBuild(stun.NewType(method, class),
			stun.RawAttribute{Type: stun.AttrXORPeerAddress, Value: peer},
			stun.RawAttribute{Type: stun.AttrChannelNumber, Value: []byte{0x40, 0, 0, 0}},
			stun.RawAttribute{Type: stun.AttrLifetime, Value: binary.BigEndian.AppendUint32(nil, 30)},
			stun.RawAttribute{Type: stun.AttrRequestedTransport, Value: []byte{17, 0, 0, 0}},
			stun.RawAttribute{Type: stun.AttrData, Value: []byte("data")}).Raw)
	}
	f.Add([]byte("\x40\x00\x00\x04data"))
	f.Fuzz(func(t *testing.T, data []byte) {
		inWorld(t, 20*ms, func(w *world) {
			key, socket := w.newKey(), w.Add(nat.Open).Bind(0)
			defer socket.Close()
			w.register(key.Public(), key, w.addr().String())
			_, in := w.introduce(w.Add(nat.Open), &gallery{invite: hindcast.Invite{Key: key.Public()}})
			ask := func(request *stun.Message) *stun.Message {
				_, _ = socket.WriteToUDPAddrPort(request.Raw, w.addr())
				buf := make([]byte, maxPacket)
				n, _, err := socket.ReadFrom(buf)
				answer := &stun.Message{Raw: buf[:n]}
				w.check(errors.Join(err, answer.Decode()))
				return answer
			}
			allocate := stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodAllocate, stun.ClassRequest),
				stun.RawAttribute{Type: stun.AttrRequestedTransport, Value: []byte{17, 0, 0, 0}})
			challenge := ask(allocate)
			if answer := ask(sign(allocate, challenge, in)); answer.Type.Class != stun.ClassSuccessResponse {
				t.Fatal("no allocation: ", answer)
			}
			_, _ = socket.WriteToUDPAddrPort(data, w.addr())
			if m := (&stun.Message{Raw: data}); m.Decode() == nil {
				_, _ = socket.WriteToUDPAddrPort(sign(m, challenge, in).Raw, w.addr())
			}
			time.Sleep(time.Second)
			w.rawPair() // which fails if the relay has stopped
		})
	})
}

// sign returns a message with the credentials that a challenge asks for.
func sign(m, challenge *stun.Message, in *meet.Introduction) *stun.Message {
	realm, _ := challenge.Get(stun.AttrRealm)
	nonce, _ := challenge.Get(stun.AttrNonce)
	parts := []stun.Setter{stun.TransactionID, m.Type}
	for _, attribute := range m.Attributes {
		if attribute.Type != stun.AttrFingerprint {
			parts = append(parts, attribute)
		}
	}
	integrity := stun.MessageIntegrity(turn.GenerateAuthKey(in.Username, string(realm), in.Password))
	return stun.MustBuild(append(parts, stun.NewUsername(in.Username), stun.Realm(realm), stun.Nonce(nonce), integrity)...)
}
