// Package leaky exports an internal type in every way, and keeps one to itself.
package leaky

import "github.com/hindcast/hindcast/internal/base/clock"

const Constant = clock.One

var Variable map[string]clock.Time

func Function(func(clock.Time)) {}

type (
	Alias     = clock.Time
	Slice     []clock.Time
	Field     struct{ At *clock.Time }
	Embedder  struct{ clock.Rate }
	Interface interface{ At() clock.Time }
	Method    struct{}
	Tight     struct{ at clock.Time }
)

func (*Method) At() clock.Time { return 0 }

func (t *Tight) when() clock.Time { return t.at }
