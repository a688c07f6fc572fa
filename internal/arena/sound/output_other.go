//go:build !js

package sound

type output struct{}

func newOutput() *output { return nil }

func (*output) play(Effect, float64, float64, float64) {}
