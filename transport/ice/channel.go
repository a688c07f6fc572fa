package ice

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/sctp"

	"github.com/hindcast/hindcast/transport"
)

const (
	// windowBytes is SCTP's least congestion window. The match's own budget follows loss and delay, and
	// a window that collapsed in a blackout would hold fresh state behind stale.
	windowBytes = 128 << 10
	// packetBytes lets the largest datagram pass in one piece, with SCTP's two headers.
	packetBytes = transport.MaxDatagram + 32
	// longestRTOMs keeps SCTP from backing off through an outage.
	longestRTOMs = 1000
	// flightEvery is how soon a lost part of the DTLS handshake is sent again.
	flightEvery = 300 * time.Millisecond
	// farewellTime lets a server's last datagrams leave SCTP's queue.
	farewellTime = 50 * time.Millisecond
)

// A certificate is the host's for DTLS, which WebRTC insists on. The match does not rely on it.
type certificate struct {
	tls         tls.Certificate
	fingerprint string
}

func newCertificate() (certificate, error) {
	made, err := selfsign.GenerateSelfSigned()
	if err != nil {
		return certificate{}, fmt.Errorf("ice: make a certificate for browsers: %w", err)
	}
	return certificate{made, fingerprintOf(made.Certificate[0])}, nil
}

func fingerprintOf(der []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(der)), " ", ":")
}

// A channel is a WebRTC data channel: stream 0 of SCTP, in DTLS, on a link. It is unordered and
// unreliable. Both sides know that beforehand, so there is nothing to negotiate.
type channel struct{ stream *sctp.Stream }

func (c channel) room() int { return max(windowBytes-int(c.stream.BufferedAmount()), 0) }

func (c channel) send(data []byte) {
	if len(data) <= c.room() {
		_, _ = c.stream.WriteSCTP(data, sctp.PayloadTypeWebRTCBinary) // a failure is a lost datagram
	}
}

// serveBrowser opens the channel, and reads from it until it or the context ends.
func (v *visit) serveBrowser(ctx context.Context, addr netip.AddrPort) {
	packets := newLane(v.link.socket.LocalAddr(), func(data []byte, _ netip.AddrPort) { v.link.send(data) })
	defer packets.Close()
	v.link.deliverTo(func(data []byte) { packets.put(data, addr) })
	association, err := v.associate(ctx, packets, addr)
	if err != nil {
		if ctx.Err() == nil {
			v.host.warn("a browser found a path, but its data channel did not open", err)
		}
		return
	}
	defer association.Close()
	stream, err := association.OpenStream(0, sctp.PayloadTypeWebRTCBinary)
	if err != nil {
		return
	}
	// With no retransmission at all, Pion gives each message up as it sends it, and says so after every
	// acknowledgement. That doubles the packets, where one retransmission adds only what was lost.
	stream.SetReliabilityParams(true, sctp.ReliabilityTypeRexmit, 1)
	deliver, detach := v.host.attach(addr, channel{stream})
	defer detach()
	defer context.AfterFunc(ctx, func() {
		time.Sleep(farewellTime)
		_ = association.Close() // which ends the read below
	})()
	buf := make([]byte, transport.MaxDatagram)
	for {
		n, err := stream.Read(buf)
		if err != nil {
			return
		}
		deliver(buf[:n])
	}
}

// associate makes the handshakes of DTLS and SCTP. The host is DTLS's client, which saves a round trip.
func (v *visit) associate(ctx context.Context, packets *lane, addr netip.AddrPort) (*sctp.Association, error) {
	ctx, cancel := context.WithTimeout(ctx, visitLimit)
	defer cancel()
	secured, err := dtls.ClientWithOptions(packets, net.UDPAddrFromAddrPort(addr),
		dtls.WithCertificates(v.host.certificate.tls),
		dtls.WithInsecureSkipVerify(true), // WebRTC checks a fingerprint, and no chain
		dtls.WithVerifyPeerCertificate(func(chain [][]byte, _ [][]*x509.Certificate) error {
			if len(chain) == 0 || !strings.EqualFold(fingerprintOf(chain[0]), v.fingerprint) {
				return errors.New("the certificate is not the one that the guest named")
			}
			return nil
		}),
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM, dtls.SRTP_AES128_CM_HMAC_SHA1_80),
		dtls.WithFlightInterval(flightEvery),
		dtls.WithLoggerFactory(quiet),
	)
	if err != nil {
		return nil, err
	}
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, secured.Close())
	}
	association, err := sctp.ClientContext(ctx,
		sctp.WithNetConn(secured),
		sctp.WithMTU(packetBytes),
		sctp.WithMinCwnd(windowBytes),
		sctp.WithRTOMax(longestRTOMs),
		sctp.WithMaxReceiveBufferSize(windowBytes),
		sctp.WithMaxReassemblyQueueEntries(1024),
		sctp.WithEnableInterleaving(false),
		sctp.WithLoggerFactory(quiet),
	)
	if err != nil {
		return nil, errors.Join(err, secured.Close())
	}
	return association, nil
}
