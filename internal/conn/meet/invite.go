package meet

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"
)

// An invite through a service has one of these before the service's host and port. They need no
// quotes in a shell, and a client that does not know them refuses the invite.
var marks = map[string]string{"http": "via@", "https": "via-tls@"}

// CutMark takes the mark out of an invite, and returns the scheme of the service's URL if it had one.
func CutMark(invite string) (plain, scheme string) {
	rest := strings.TrimPrefix(strings.TrimSpace(invite), "hindcast://")
	for scheme, mark := range marks {
		if plain, ok := strings.CutPrefix(rest, mark); ok {
			return plain, scheme
		}
	}
	return invite, ""
}

// InviteAddr returns what stands in an invite for a service. A URL that is no service's is returned
// as it is, and makes an invite that is refused.
func InviteAddr(service string) string {
	s, err := ParseService(service)
	if err != nil {
		return service
	}
	return marks[s.Scheme] + s.Addr
}

// A Service is where a rendezvous service is.
type Service struct {
	// Scheme is http or https. Addr is Name with a port, in lower case.
	Scheme, Addr, Name string
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// ParseService reads a service's URL.
func ParseService(text string) (Service, error) {
	u, err := url.Parse(text)
	if err != nil || marks[u.Scheme] == "" || u.Hostname() == "" {
		return Service{}, errors.New("want a URL such as https://meet.example.com or http://127.0.0.1:7780")
	}
	if u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return Service{}, errors.New("the URL of a rendezvous service has only a scheme, a host and a port")
	}
	s := Service{u.Scheme, strings.ToLower(u.Host), strings.ToLower(u.Hostname())}
	if u.Port() == "" {
		s.Addr = strings.TrimSuffix(s.Addr, ":") + ":" + defaultPorts[s.Scheme]
	}
	return s, nil
}

// String returns the URL, without a port that is the scheme's own.
func (s Service) String() string {
	return s.Scheme + "://" + strings.TrimSuffix(s.Addr, ":"+defaultPorts[s.Scheme])
}

// The service's routes. After InvitePath come a host's ID and a slash, and then either ConnectName or
// a file of the host's page. After CallPath comes a call's token.
const (
	HostPath    = "/host"
	InvitePath  = "/invite/"
	CallPath    = "/call/"
	ConnectName = "connect"
)

// HostID returns the name under which a service knows the holder of a public key.
func HostID(key [32]byte) string {
	sum := sha256.Sum256(append([]byte("hindcast host "), key[:]...))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}
