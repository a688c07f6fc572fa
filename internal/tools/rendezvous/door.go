package rendezvous

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/pion/stun/v4"

	"github.com/hindcast/hindcast/internal/base/inbox"
)

// blankRealm is what the TURN server writes in a challenge, and the door replaces.
const blankRealm = "................"

// realm returns the realm for one address. A client learns it only by receiving there, so nobody can
// make an allocation in another's name and have the relay send to them. The server's nonces are the
// same for every address, and do not show that.
func (r *relay) realm(client netip.AddrPort) string {
	return hex.EncodeToString(mac(r.secret, client.String())[:len(blankRealm)/2])
}

// A door is the relay's socket. It keeps junk and floods from the TURN server.
type door struct {
	net.PacketConn
	relay     *relay
	strangers *throttle
}

// ReadFrom returns the next datagram that is worth reading. It carries on after any error until the
// socket is closed, as Windows reports long datagrams and ICMP answers as errors.
func (d *door) ReadFrom(buf []byte) (int, net.Addr, error) {
	for {
		n, from, err := d.PacketConn.ReadFrom(buf)
		switch {
		case errors.Is(err, net.ErrClosed):
			return 0, nil, err
		case err != nil:
			d.relay.counters.junk.Inc()
		case d.admits(buf[:n], addrPort(from)):
			return n, from, nil
		}
	}
}

func (d *door) admits(data []byte, from netip.AddrPort) bool {
	c := d.relay.client(from)
	kind, isSTUN := stunType(data)
	isChannelData := len(data) >= 4 && data[0]>>6 == 1
	isRelayed := isChannelData || isSTUN && kind == stun.NewType(stun.MethodSend, stun.ClassIndication)
	if isRelayed && c != nil {
		return true // its pair's limits apply
	}
	if !isSTUN || kind.Class != stun.ClassRequest || kind.Method == stun.MethodBinding && isCheck(data) {
		d.relay.counters.junk.Inc()
		return false
	}
	if c != nil && c.requests.Allow() || c == nil && d.strangers.allow(inbox.Host(from.Addr()), time.Now()) {
		return true
	}
	d.relay.counters.throttled.Inc()
	return false
}

// WriteTo fills in the realm of a challenge, which has no signature to spoil.
func (d *door) WriteTo(data []byte, to net.Addr) (int, error) {
	if kind, ok := stunType(data); ok && kind.Class == stun.ClassErrorResponse {
		data = bytes.Replace(data, []byte(blankRealm), []byte(d.relay.realm(addrPort(to))), 1)
	}
	return d.PacketConn.WriteTo(data, to)
}

func stunType(data []byte) (kind stun.MessageType, ok bool) {
	if !stun.IsMessage(data) || data[0]>>6 != 0 {
		return kind, false
	}
	kind.ReadValue(binary.BigEndian.Uint16(data))
	return kind, true
}

// isCheck reports whether a binding request is ICE's, which a browser meant for the relayed address.
func isCheck(data []byte) bool {
	m := stun.Message{Raw: data}
	return m.Decode() != nil || m.Contains(stun.AttrUsername)
}
