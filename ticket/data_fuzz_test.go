package ticket

import (
	"errors"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// FuzzData reads a data claim whose signature is good.
func FuzzData(f *testing.F) {
	type item struct {
		Name  string  `net:"max=8"`
		Marks []int16 `net:"max=2"`
	}
	type hero struct {
		Level uint8 `net:"min=1,max=9"`
		Speed float32
		Wait  time.Duration
		Home  geom.Vec2 `net:"step=1/4,min=-8,max=8"`
		Turn  geom.Quat
		Bag   []item `net:"max=3"`
	}
	checker := Checker{members: []Member{Into("hero", hindcast.NewJoinData[hero](hindcast.NewGame("fuzz")))}}
	f.Add(`{"hero":{"Level":2,"Speed":1.5,"Wait":1000,"Home":{"X":1,"Y":-2},"Turn":{"W":1},"Bag":[{"Name":"é","Marks":[1,2]},{}]}}`)
	f.Add(`{"hero":null,"other":1e999}`)
	f.Fuzz(func(t *testing.T, claim string) {
		if values, err := checker.joinData(claim); err != nil && !errors.Is(err, errInvalid) || err == nil && values.Err() != nil {
			t.Errorf("the error is %v, and that of the values %v", err, values.Err())
		}
	})
}
