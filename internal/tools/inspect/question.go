package inspect

import (
	"fmt"
	"math"
	"net/url"
	"strconv"

	"github.com/hindcast/hindcast/internal/state"
)

// longestStretch is in seconds.
const longestStretch = 60

// A question is what the page asks about. Whatever it leaves out is zero.
type question struct {
	room    string
	tick    float64
	who     state.Player
	shooter state.Player // whose shots are wanted, or 0 for everyone's
	entity  state.ID
	seconds float64 // the length of a stretch
	number  int     // of a shot, in its tick
	back    bool    // the search is for an earlier shot
}

func parseQuestion(values url.Values) (q question, err error) {
	number := func(name string, most float64) float64 {
		if !values.Has(name) {
			return 0
		}
		v, failure := strconv.ParseFloat(values.Get(name), 64)
		if failure != nil || !(v >= 0 && v <= most) {
			err = fmt.Errorf("%s must be a number from 0 to %.0f", name, most)
			return 0
		}
		return v
	}
	const mostExact = 1 << 53
	q = question{room: values.Get("room"), tick: number("tick", mostExact), who: state.Player(number("who", math.MaxUint32)),
		entity: state.ID(number("entity", mostExact)), seconds: number("seconds", longestStretch), number: int(number("number", math.MaxInt32)),
		shooter: state.Player(number("shooter", math.MaxUint32)), back: number("back", 1) != 0}
	return q, err
}
