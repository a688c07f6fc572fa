package render

import (
	_ "embed"
	"fmt"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

// Each file holds a vertex shader and, where FRAGMENT is defined, a fragment shader.
var (
	//go:embed glsl/prelude.glsl
	preludeGLSL string
	//go:embed glsl/world.glsl
	worldGLSL string
	//go:embed glsl/solid.glsl
	solidGLSL string
	//go:embed glsl/sky.glsl
	skyGLSL string
	//go:embed glsl/sprite.glsl
	spriteGLSL string
)

type programs struct{ world, worldShadow, solid, solidShadow, ghost, sky, sprite gfx.Program }

func compile(dev gfx.Device, defines string) (p programs, err error) {
	for _, s := range []struct {
		program      *gfx.Program
		pass, source string
	}{
		{&p.world, "LIT", worldGLSL}, {&p.worldShadow, "SHADOW", worldGLSL},
		{&p.solid, "LIT", solidGLSL}, {&p.solidShadow, "SHADOW", solidGLSL}, {&p.ghost, "GHOST", solidGLSL},
		{&p.sky, "SKY", skyGLSL}, {&p.sprite, "SPRITE", spriteGLSL},
	} {
		source := defines + "#define " + s.pass + "\n" + preludeGLSL + s.source
		*s.program, err = dev.NewProgram(source, "#define FRAGMENT\n"+source)
		if err != nil {
			return p, fmt.Errorf("%s pass: %w", s.pass, err)
		}
	}
	return p, nil
}
