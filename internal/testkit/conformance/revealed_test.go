package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

func TestAKillcamLacksThePrivateFieldsOfAListThatWasGivenAwayBetweenSnapshots(t *testing.T) {
	type (
		Card struct {
			Back int
			Face int `net:"owner"`
		}
		Showdown struct{}
		Hand     struct {
			Cards []Card `net:"max=1"`
		}
	)
	game := hindcast.NewGame("revealed hand")
	hands := hindcast.NewKind[Hand](game)
	hands.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, Hand) bool { return true })
	killcams := hindcast.NewKillcam[Showdown](game, time.Second)
	var hand hindcast.ID
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		hand = hands.Spawn(t, Hand{[]Card{{1, 1}}}, hindcast.OwnedBy(j.Who))
	})
	const given = 123
	game.ServerStep(func(t *hindcast.Tick) {
		switch t.Now() {
		case given:
			t.Give(hand, 0)
			hands.Edit(t, hand, func(h *Hand) { h.Cards[0] = Card{2, 7} })
		case given + 20:
			must(killcams.Send(t, hindcast.Everyone, Showdown{}, hand))
		}
	})
	var replay *hindcast.Replay
	m := must(lab.New(game, lab.Config{Server: hindcast.ServerConfig{MaxSnapshotRate: 10}}))
	must(m.Join(lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) {
		for _, arrived := range killcams.All(v) {
			replay = arrived
		}
	}}))
	m.Run(4 * time.Second)
	if replay == nil {
		t.Fatal("no killcam came")
	}
	if got, _ := hands.Get(must(replay.View(given, 0)), hand); len(got.Cards) != 1 || got.Cards[0] != (Card{Back: 2}) {
		t.Errorf("the killcam has %+v, want only the back of the new card", got)
	}
}
