package cli_test

import (
	"context"
	"io"
	"testing"

	"github.com/hindcast/hindcast"
)

// watchedStore fails the test if it is read, as a server does first.
type watchedStore struct {
	hindcast.SaveStore
	t *testing.T
}

func (s watchedStore) Load(context.Context) (map[string][]byte, error) {
	s.t.Error("a trial read the game's saves")
	return nil, io.EOF
}

func TestATrialTouchesNeitherBackendNorSaves(t *testing.T) {
	type score struct{ Points int }
	for _, command := range []string{"lab --players 1 --duration 1s", "sweep --players 1 --duration 1s --pings 50ms --losses 0"} {
		g, put := gallery(), 0
		scores := hindcast.NewOutbox[score](g.Rules)
		g.Rules.OnJoin(func(t *hindcast.Tick, _ hindcast.Join) {
			scores.Put(t, score{1})
			put++
		})
		g.Server.Deliveries = []hindcast.Delivery{scores.To(func(context.Context, hindcast.Item[score]) error {
			t.Errorf("%s delivered a result", command)
			return nil
		})}
		g.Server.Saves = watchedStore{t: t}
		if err := run(t.Context(), g, io.Discard, command); err != nil || put == 0 {
			t.Errorf("%s put %d results, and gave %v", command, put, err)
		}
	}
}
