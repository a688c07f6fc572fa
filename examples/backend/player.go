package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/transport/udp"
)

// A player is a client's side of the service.
type player struct {
	api, name, password, room string
	timeout                   time.Duration
}

func (p player) signIn(ctx context.Context) (got pass, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.api+"/tickets?room="+url.QueryEscape(p.room), nil)
	if err != nil {
		return got, err
	}
	request.SetBasicAuth(p.name, p.password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 4096))
	if err != nil {
		return got, err
	}
	if response.StatusCode != http.StatusOK {
		return got, fmt.Errorf("sign in: %s", strings.TrimSpace(string(body)))
	}
	return got, json.Unmarshal(body, &got)
}

// join signs in to learn where the game is. The client signs in again whenever it needs a ticket.
func (p player) join(ctx context.Context) (*hindcast.Client, error) {
	first, err := p.signIn(ctx)
	if err != nil {
		return nil, err
	}
	invite, err := hindcast.ParseInvite(first.Invite)
	if err != nil {
		return nil, err
	}
	socket, err := udp.Dial(invite.Addr)
	if err != nil {
		return nil, err
	}
	return hindcast.NewClient(rules.Game, hindcast.ClientConfig{Endpoint: socket, Key: invite.Key, Timeout: p.timeout,
		Ticket: func(ctx context.Context) (string, error) {
			fresh, err := p.signIn(ctx)
			return fresh.Ticket, err
		}})
}

// play has a bot raid on the account, with no window, until the context ends.
func (p player) play(ctx context.Context) error {
	client, err := p.join(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	bot, over := rules.NewBot(client, 0), false
	for now := range time.Tick(time.Second / 60) {
		if ctx.Err() != nil || client.State() == hindcast.StateClosed {
			break
		}
		view := client.Frame(now)
		bot(view, now)
		raid := rules.Raids.Get(view)
		if raid.NextAt != 0 && !over {
			fmt.Printf("raid %d is over, and the squad got out with %d\n", rules.Sites.Get(view).Number, raid.Haul)
		}
		over = raid.NextAt != 0
	}
	if ctx.Err() != nil {
		return nil
	}
	return client.Err()
}
