//go:build native

package native

import (
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"
)

func TestAltGrTypesAndDoesNotPaste(t *testing.T) {
	for mods, want := range map[glfw.ModifierKey]bool{0: false, glfw.ModControl: true, glfw.ModSuper: true, glfw.ModControl | glfw.ModAlt: false} {
		if pastes(glfw.KeyV, mods) != want {
			t.Errorf("with modifiers %b: want %v", mods, want)
		}
	}
}
