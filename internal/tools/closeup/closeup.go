// Package closeup is what package lab hands the report page, to plot how a correction is smoothed.
package closeup

// A CloseUp is the first player's own position, frame by frame, around its largest correction that was
// not a teleport. It has no frames if they own nothing with a position.
type CloseUp struct {
	// Field is the axis that is shown, such as "Player.Pos.X", and Size the whole correction's length.
	Field  string
	Size   float64
	Frames []Position
}

// A Position is where an entity was along one axis in one frame.
type Position struct {
	// Seconds is the match's time.
	Seconds float64
	// Server is where the server had it then, and Predicted where the client's newest tick did.
	Server, Predicted, Drawn float64
}
