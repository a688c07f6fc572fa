package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

// writePressKind writes a press's sort, which counts buttons and then actions, and its body.
func writePressKind(w *bits.Writer, game *schema.Game, p *input.Press) {
	if action, ok := p.Action(); ok {
		w.Uint(uint64(len(game.Input.Buttons)+action), 1)
		game.Actions[action].Write(w, p.Args)
		return
	}
	w.Uint(uint64(p.Button), 1)
	w.Bool(p.Release)
}

// readPressBody reads what follows a press's sort: whether a button was released, or an action's
// arguments. It reports whether those were in range.
func readPressBody(r *bits.Reader, game *schema.Game, sort int, p *input.Press) (valid bool) {
	action := sort - len(game.Input.Buttons)
	if action < 0 {
		p.Release = r.Bool()
		return true
	}
	layout := game.Actions[action]
	p.Button = input.FirstAction + action
	p.Args = reuse.Zeros(p.Args, layout.Width())
	return layout.Read(r, p.Args)
}
