package ticket_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/ticket"
)

func Example() {
	privatePEM, publicPEM, _ := ticket.GenerateKey()

	// The server has the public key, and publishes its audience.
	public, _ := ticket.ParsePublicKey(publicPEM)
	checker, _ := ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{public}})

	// The backend has the private key.
	private, _ := ticket.ParsePrivateKey(privatePEM)
	token, _ := ticket.Issue(private, ticket.Claims{
		Identity: "player-17", Room: "final", Audience: checker.Audience(), Expires: time.Now().Add(time.Minute),
	})

	player, err := checker.Redeem(context.Background(), token, time.Now())
	fmt.Println(player.Identity, player.Room, err)
	_, err = checker.Redeem(context.Background(), token, time.Now())
	fmt.Println(errors.Is(err, hindcast.ReasonUsedTicket))
	// Output:
	// player-17 final <nil>
	// true
}
