package rendezvous

import (
	"encoding/hex"
	"time"

	"github.com/pion/turn/v5"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

// outsideLife is how long a credential for an outside server is good for a new allocation. It allows
// for that server's clock.
const outsideLife = 5 * time.Minute

// An Outside is a TURN server that takes credentials made with a shared secret, as coturn does with
// use-auth-secret. Its quotas and the peers that it allows are its own to set.
type Outside struct {
	Addr   HostPort
	Secret string
}

// grant names the user after the host, so that the server's quota for a user is one for a host. The
// name is not the host's ID, since TURN sends it in the clear.
func (o *Outside) grant(hostID string, sides ...*meet.Introduction) {
	user := hex.EncodeToString(mac(o.Secret, hostID)[:8])
	username, password, _ := turn.GenerateLongTermTURNRESTCredentials(o.Secret, user, outsideLife) // a hash takes any write
	for _, side := range sides {
		side.Username, side.Password = username, password
	}
}
