package wire

import (
	"errors"
	"fmt"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// JoinDataBits is the most that one type takes of a hello's join data.
func JoinDataBits(l *schema.Layout) int { return 1 + l.MaxBits() }

// WriteJoinData encodes what a joiner brings: for each of the game's types a bit, and if it is set the value.
func WriteJoinData(game *schema.Game, data []state.Given) string {
	if len(data) == 0 {
		return ""
	}
	var w bits.Writer
	for i, l := range game.JoinData {
		if row := state.FindGiven(data, i).Row; w.Bool(row != nil) {
			l.Write(&w, row)
		}
	}
	return string(w.AppendTo(nil))
}

// ReadJoinData undoes WriteJoinData. A value outside its ranges is an error, as no honest client sends one.
func ReadJoinData(game *schema.Game, encoded string, by state.Giver) (data []state.Given, err error) {
	if encoded == "" {
		return nil, nil
	}
	var r bits.Reader
	r.Reset([]byte(encoded))
	for i, l := range game.JoinData {
		if !r.Bool() {
			continue
		}
		row := l.Zero()
		if valid := l.Read(&r, row); !valid {
			return nil, fmt.Errorf("the join data %s is out of range", l.Name)
		}
		data = append(data, state.Given{Type: i, Row: row, By: by})
	}
	if r.Failed() || len(data) == 0 {
		return nil, errors.New("the join data is malformed")
	}
	return data, nil
}

// JoinDataOf returns all that an admitted player has brought, given what the door has checked of their
// client's and of their ticket's. Of two of one type the later counts.
func JoinDataOf(game *schema.Game, fromClient, fromTicket string) []state.Given {
	chosen, _ := ReadJoinData(game, fromClient, state.ByClient)
	trusted, _ := ReadJoinData(game, fromTicket, state.ByTicket)
	return append(chosen, trusted...)
}
