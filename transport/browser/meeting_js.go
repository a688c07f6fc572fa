package browser

import (
	"errors"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

// An attempt lasts so many naps. A page that is busy starting overruns one nap, and not the attempt.
const (
	attemptNaps = 32
	nap         = 250 * time.Millisecond
)

// A meeting is one introduction, by which a page gets a data channel to a host. It sends ICE's
// credentials and candidates as a native guest does, and writes the host's SDP itself.
type meeting struct {
	url       js.Value
	relayOnly bool
	socket    js.Value
	link      *channelLink // nil until the service has named its servers
	mid       string
	offered   int
	evidence  meet.Evidence

	// Events are handled in order on the dialling goroutine, since a callback must not wait.
	events   chan func() error
	promises *awaiter
	handlers handlers
}

var errOpened = errors.New("the channel is open")

func dialWebRTC(url js.Value, relayOnly bool) (link, error) {
	if !global.Get("RTCPeerConnection").Truthy() {
		return nil, errors.New("this browser has no WebRTC, or has it switched off: use another, or a native client")
	}
	m := &meeting{url: url, relayOnly: relayOnly, events: make(chan func() error, 4*meet.MaxMessages), promises: newAwaiter()}
	defer m.promises.release()
	var err error
	if thrown := try(func() { err = m.run() }); thrown != nil {
		err = errors.New("browser: webrtc: " + thrown.Error())
	}
	m.handlers.release()
	if m.socket.Truthy() {
		m.socket.Call("close")
	}
	if errors.Is(err, errOpened) {
		m.link.askPath(m.promises)
		return m.link, nil
	}
	if m.link != nil {
		m.link.close()
	}
	return nil, err
}

func (m *meeting) run() error {
	address := global.Get("URL").New("ws" + m.url.Get("href").String()[len("http"):])
	if m.relayOnly {
		address.Set("search", "relay-only")
	}
	m.socket = global.Get("WebSocket").New(address, meet.Protocol)
	m.on(m.socket, "onmessage", func(event js.Value) error { return m.take(global.Get("JSON").Call("parse", event.Get("data"))) })
	m.on(m.socket, "onclose", func(js.Value) error {
		if m.evidence.Introduced {
			return nil // the candidates that have come may be enough
		}
		return meet.Unreachable
	})
	naps := time.NewTicker(nap)
	defer naps.Stop()
	for left := attemptNaps; left > 0; {
		select {
		case <-naps.C:
			left--
		case handle := <-m.events:
			if err := handle(); err != nil {
				return err
			}
		}
	}
	return m.evidence.Verdict()
}

func (m *meeting) on(target js.Value, event string, handle func(js.Value) error) {
	m.handlers.set(target, event, func(v js.Value) {
		select {
		case m.events <- func() error { return handle(v) }:
		default: // more than an honest service sends
		}
	})
}

func (m *meeting) take(message js.Value) error {
	if failure := meet.Failure(text(message, "failure")); failure != "" && m.evidence.Note(failure, m.relayOnly || m.link == nil) {
		return failure
	}
	if in := message.Get("introduction"); in.Truthy() && m.link == nil {
		m.open(in)
	}
	if credentials := message.Get("credentials"); credentials.Truthy() && m.link != nil && !m.evidence.Answered {
		m.answer(credentials)
	}
	if c := message.Get("candidate"); c.Truthy() && m.evidence.Answered {
		kind := meet.Kind(text(c, "kind"))
		line := strings.Join([]string{"candidate:" + string(kind), "1", "udp", strconv.FormatUint(uint64(kind.Priority()), 10),
			text(c, "ip"), strconv.Itoa(c.Get("port").Int()), "typ", string(kind)}, " ")
		if kind != meet.Local {
			line += " raddr 0.0.0.0 rport 0"
		}
		m.link.peer.Call("addIceCandidate", object{"candidate": line, "sdpMid": m.mid}).Call("catch", ignore)
	}
	return nil
}

// open makes the connection, and sends its credentials.
func (m *meeting) open(in js.Value) {
	m.evidence.Introduced = true
	m.evidence.RelayFull = text(in, "username") == ""
	m.relayOnly = m.relayOnly || in.Get("relayOnly").Truthy()
	server := text(in, "host")
	if server == "" {
		server = m.url.Get("hostname").String()
	} else if strings.Contains(server, ":") {
		server = "[" + server + "]"
	}
	server += ":" + strconv.Itoa(in.Get("port").Int())
	servers := list{object{"urls": "stun:" + server}}
	if !m.evidence.RelayFull {
		servers = append(servers, object{"urls": "turn:" + server + "?transport=udp", "username": text(in, "username"), "credential": text(in, "password")})
	}
	config := object{"iceServers": servers}
	if m.relayOnly {
		config["iceTransportPolicy"] = "relay"
	}
	m.link = newChannelLink(global.Get("RTCPeerConnection").New(config))
	peer := m.link.peer
	m.on(m.link.channel, "onopen", func(js.Value) error { return errOpened })
	m.on(peer, "onicecandidate", m.offer)
	m.on(peer, "onicecandidateerror", m.noteRefusal)
	offer := m.promises.await(peer.Call("createOffer"))
	m.promises.await(peer.Call("setLocalDescription", offer))
	sdp := offer.Get("sdp").String()
	m.mid = attribute(sdp, "mid:")
	m.tell(object{"credentials": object{
		"ufrag":       attribute(sdp, "ice-ufrag:"),
		"password":    attribute(sdp, "ice-pwd:"),
		"fingerprint": attribute(sdp, "fingerprint:sha-256 "),
	}})
}

func (m *meeting) answer(credentials js.Value) {
	m.evidence.Answered = true
	sdp := []string{
		"v=0", "o=- 0 0 IN IP4 0.0.0.0", "s=-", "t=0 0",
		"a=group:BUNDLE " + m.mid,
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
		"c=IN IP4 0.0.0.0",
		"a=mid:" + m.mid,
		"a=ice-ufrag:" + text(credentials, "ufrag"),
		"a=ice-pwd:" + text(credentials, "password"),
		"a=ice-options:trickle",
		"a=fingerprint:sha-256 " + text(credentials, "fingerprint"),
		"a=setup:active",
		"a=sctp-port:5000",
		"",
	}
	m.promises.await(m.link.peer.Call("setRemoteDescription", object{"type": "answer", "sdp": strings.Join(sdp, "\r\n")}))
}

// offer sends a candidate, unless the browser has hidden its address behind a name. The host then learns
// that address from the browser's checks.
func (m *meeting) offer(event js.Value) error {
	if !event.Get("candidate").Truthy() {
		return nil
	}
	// foundation, component, protocol, priority, address, port, "typ", kind
	words := strings.Fields(event.Get("candidate").Get("candidate").String())
	if len(words) < 8 || !strings.EqualFold(words[2], "udp") {
		return nil
	}
	m.evidence.UDPWorks = m.evidence.UDPWorks || meet.Kind(words[7]) != meet.Local
	port, err := strconv.Atoi(words[5])
	if err == nil && !strings.HasSuffix(words[4], ".local") && m.offered < meet.MaxCandidates {
		m.offered++
		m.tell(object{"candidate": object{"kind": words[7], "ip": words[4], "port": port}})
	}
	return nil
}

func (m *meeting) noteRefusal(event js.Value) error {
	const quotaReached, noCapacity = 486, 508
	if code := event.Get("errorCode").Int(); code != quotaReached && code != noCapacity {
		return nil
	}
	m.evidence.UDPWorks = true
	if m.evidence.Note(meet.RelayFull, m.relayOnly) {
		return meet.RelayFull
	}
	return nil
}

func (m *meeting) tell(message object) {
	m.socket.Call("send", global.Get("JSON").Call("stringify", message))
}

// object and list are what js.ValueOf takes for JavaScript's own.
type (
	object = map[string]any
	list   = []any
)

// text returns a property that is a single word, and otherwise "".
func text(of js.Value, name string) string {
	value := of.Get(name)
	if value.Type() != js.TypeString || strings.ContainsAny(value.String(), " \r\n") {
		return ""
	}
	return value.String()
}

// attribute returns what follows a prefix in an SDP's first such a= line.
func attribute(sdp, prefix string) string {
	_, rest, _ := strings.Cut(sdp, "\na="+prefix)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
