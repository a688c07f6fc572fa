package admit

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

const (
	scheme    = "hindcast://"
	maxInvite = 1024
	hostChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"
)

// An Invite says where a server is and, if it has a key, who it must prove to be.
type Invite struct {
	// Addr is host:port.
	Addr string
	// Room may be empty.
	Room string
	// Key is the server's public key, or nil to pin nothing.
	Key *[32]byte
}

// String returns hindcast://host:port/room#key, less the parts that are absent.
func (i Invite) String() string {
	s := scheme + i.Addr
	if i.Room != "" {
		s += "/" + url.PathEscape(i.Room)
	}
	if i.Key != nil {
		s += "#" + FormatKey(*i.Key)
	}
	return s
}

// ParseInvite reads an invite. The scheme is optional, so host:port is an invite with no key.
func ParseInvite(s string) (Invite, error) {
	if len(s) > maxInvite {
		return Invite{}, fmt.Errorf("invite: longer than %d bytes", maxInvite)
	}
	i, err := parseInvite(strings.TrimPrefix(strings.TrimSpace(s), scheme))
	if err != nil {
		return Invite{}, fmt.Errorf("invite %q: %w", s, err)
	}
	return i, nil
}

func parseInvite(s string) (i Invite, err error) {
	if strings.Contains(s, "://") {
		return i, errors.New("want host:port or " + scheme + "host:port")
	}
	s, keyText, pinned := strings.Cut(s, "#")
	if pinned {
		key, err := ParseKey(keyText)
		if err != nil {
			return i, err
		}
		i.Key = &key
	}
	i.Addr, s, _ = strings.Cut(s, "/")
	i.Room, err = url.PathUnescape(s)
	if err != nil {
		return i, err
	}
	if err := CheckText("room", i.Room, MaxRoom); err != nil {
		return i, err
	}
	return i, checkAddr(i.Addr)
}

func checkAddr(addr string) error {
	colon := strings.LastIndexByte(addr, ':')
	if colon < 0 {
		return errors.New("no port: want host:port")
	}
	if port, err := strconv.ParseUint(addr[colon+1:], 10, 16); err != nil || port == 0 {
		return errors.New("the port must be from 1 to 65535")
	}
	if _, err := netip.ParseAddrPort(addr); err == nil {
		return CheckText("address", addr, 255)
	}
	if host := addr[:colon]; host == "" || len(host) > 253 || strings.Trim(host, hostChars) != "" {
		return errors.New("the host must be a name, an IPv4 address or an IPv6 address in brackets")
	}
	return nil
}

// FormatKey writes a key as an invite does: 43 characters of base64url.
func FormatKey(key [32]byte) string { return base64.RawURLEncoding.EncodeToString(key[:]) }

// ParseKey undoes FormatKey.
func ParseKey(s string) ([32]byte, error) {
	b, err := base64.RawURLEncoding.Strict().DecodeString(s)
	if err != nil || len(b) != 32 {
		return [32]byte{}, errors.New("the key must be 43 characters of base64url; was it cut short?")
	}
	return [32]byte(b), nil
}
