// Package gfx is the small graphics interface under the arena's renderer and
// UI. Its back ends are gfx/webgl and gfx/opengl.
package gfx

// Handles name what a Device has made. They count from 1 and last as long as
// the device, so make them once and fill them again when their contents change.
type (
	// Program is a linked pair of shaders.
	Program int
	// Buffer holds float32 vertex or instance data.
	Buffer int
	// Layout binds buffers to a shader's inputs.
	Layout int
	// Texture is an RGBA image or a depth map.
	Texture int
)

// Stream feeds consecutive shader inputs, each a vec4, from one buffer.
type Stream struct {
	Buffer      Buffer
	Vec4s       int  // inputs in one element
	PerInstance bool // advance once an instance, not once a vertex
}

// Mode is the depth, culling and blending state of a draw call. Blending takes
// premultiplied alpha, so a colour with zero alpha adds light.
type Mode uint8

// The flags of a Mode.
const (
	DepthTest Mode = 1 << iota
	DepthWrite
	CullBack
	Blend

	Opaque = DepthTest | DepthWrite | CullBack
)

// Call is one draw of triangles.
type Call struct {
	Program   Program
	Layout    Layout
	Mode      Mode
	Uniforms  []float32 // the shaders' "uniform vec4 U[n]"
	Image     Texture   // the sampler2D named Image, or 0
	Shadow    Texture   // the sampler2DShadow named Shadow, or 0
	Vertices  int
	Instances int
}

// Device draws. It keeps no slice that it is given.
type Device interface {
	// NewProgram compiles GLSL that lacks its version and precision lines.
	NewProgram(vertex, fragment string) (Program, error)
	NewBuffer() Buffer
	// NewLayout numbers the streams' inputs from location 0.
	NewLayout(streams ...Stream) Layout
	// NewImage makes a square, linearly filtered RGBA texture.
	NewImage(size int) Texture
	// NewShadowMap makes a square depth texture for BeginShadow.
	NewShadowMap(size int) Texture

	// Upload replaces a buffer's contents.
	Upload(b Buffer, data []float32)
	// UploadRows replaces whole rows of an image, from row y on.
	UploadRows(t Texture, y int, rgba []byte)

	// BeginShadow clears a shadow map and draws into it.
	BeginShadow(t Texture)
	// BeginScene clears an off-screen target of that size and draws into it.
	BeginScene(width, height int, antialias bool)
	// BeginScreen draws into the window. A scene begun since the last call is
	// stretched over it first; without one it is cleared.
	BeginScreen(width, height int)
	Draw(c Call)

	// Software reports whether the CPU does the drawing.
	Software() bool
}
