package host

import (
	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

// ClientParts is what lies under a public client, for a caller that has the game's types only at run time.
type ClientParts struct {
	Game *schema.Game
	// Core, Stray, DroppedTurn and Press may be used only under Guard.
	Guard *Guard
	Core  *client.Client
	// Stray reports a field of the input that could not be kept.
	Stray func(schema.Fault)
	// DroppedTurn reports a turn that is not a number.
	DroppedTurn func()
	// Press folds in a press or a release, and reports one that is dropped.
	Press func(button int, release bool)
	// Frame returns what the client's Frame fills, once the client has been made.
	Frame func() *view.Frame
	// Explain returns the public error for a fault, or nil for none.
	Explain func(*schema.Layout, schema.Fault) error
}
