package browser

import (
	"errors"
	"strings"
	"syscall/js"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/meet"
)

// PageInvite returns the invite that the page's own URL stands for, if a rendezvous service has passed
// the page on from a host. [Dial] with "connect" then reaches that host too, and the client should be
// given the invite's Key. If the link was cut short, Key is empty.
func PageInvite() (invite hindcast.Invite, ok bool) {
	url, err := resolve(meet.ConnectName)
	if err != nil || !leadsToMeeting(url) {
		return invite, false
	}
	invite.Rendezvous = url.Get("origin").String()
	invite.Key = hindcast.PublicKey(strings.TrimPrefix(global.Get("location").Get("hash").String(), "#"))
	return invite, true
}

// DialInvite is [Dial] for the host of an invite that has a Rendezvous, from a page that is served
// anywhere. Give the client the invite's Key too.
func DialInvite(invite hindcast.Invite, c Config) (*Endpoint, error) {
	if invite.Rendezvous == "" {
		return nil, errors.New("browser: the invite names no rendezvous service, and a page cannot use plain UDP")
	}
	key, err := admit.ParseKey(string(invite.Key))
	if err != nil {
		return nil, errors.New("browser: the link or invite must end in # and its host's key; was it cut short?")
	}
	return Dial(strings.TrimSuffix(invite.Rendezvous, "/")+meet.InvitePath+meet.HostID(key)+"/"+meet.ConnectName, c), nil
}

// leadsToMeeting reports whether a URL is the one at which a service introduces guests to a host.
func leadsToMeeting(url js.Value) bool {
	rest, isInvite := strings.CutPrefix(url.Get("pathname").String(), meet.InvitePath)
	id, name, _ := strings.Cut(rest, "/")
	return isInvite && name == meet.ConnectName && len(id) == len(meet.HostID([32]byte{}))
}
