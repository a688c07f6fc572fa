//go:build native

// Package opengl is the native gfx.Device, on OpenGL 3.3 core.
package opengl

import (
	"fmt"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

type texture struct {
	frame uint32
	size  int32
}

// target is an off-screen framebuffer.
type target struct{ frame, color, depth uint32 }

// Device uses OpenGL's own names as handles. All its methods must be called on
// the thread whose context was current in New.
type Device struct {
	uniforms        map[gfx.Program]int32
	textures        map[gfx.Texture]texture
	scene, resolved target
	width, height   int32
	antialias       bool
	sceneBegun      bool
	software        bool
}

// New returns a device for the current context.
func New() (*Device, error) {
	if err := gl.Init(); err != nil {
		return nil, fmt.Errorf("loading OpenGL 3.3: %w", err)
	}
	d := &Device{uniforms: map[gfx.Program]int32{}, textures: map[gfx.Texture]texture{}}
	d.software = gfx.IsSoftware(gl.GoStr(gl.GetString(gl.RENDERER)))
	gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	gl.DepthFunc(gl.LEQUAL)
	for _, t := range []*target{&d.scene, &d.resolved} {
		*t = target{generate(gl.GenFramebuffers), generate(gl.GenRenderbuffers), generate(gl.GenRenderbuffers)}
	}
	return d, nil
}

func generate(gen func(int32, *uint32)) (name uint32) {
	gen(1, &name)
	return name
}

// Finish waits until all that was drawn is done.
func (d *Device) Finish() { gl.Finish() }

// Software implements gfx.Device.
func (d *Device) Software() bool { return d.software }

// NewProgram implements gfx.Device.
func (d *Device) NewProgram(vertex, fragment string) (gfx.Program, error) {
	var ok, n int32
	log := make([]byte, 4096)
	p := gl.CreateProgram()
	for kind, source := range map[uint32]string{gl.VERTEX_SHADER: vertex, gl.FRAGMENT_SHADER: fragment} {
		s := gl.CreateShader(kind)
		text, free := gl.Strs("#version 330 core\n" + source + "\x00")
		gl.ShaderSource(s, 1, text, nil)
		free()
		gl.CompileShader(s)
		gl.GetShaderiv(s, gl.COMPILE_STATUS, &ok)
		if ok == 0 {
			gl.GetShaderInfoLog(s, int32(len(log)), &n, &log[0])
			return 0, fmt.Errorf("compiling a shader: %s", log[:n])
		}
		gl.AttachShader(p, s)
	}
	gl.LinkProgram(p)
	gl.GetProgramiv(p, gl.LINK_STATUS, &ok)
	if ok == 0 {
		gl.GetProgramInfoLog(p, int32(len(log)), &n, &log[0])
		return 0, fmt.Errorf("linking shaders: %s", log[:n])
	}
	gl.UseProgram(p)
	gl.Uniform1i(gl.GetUniformLocation(p, gl.Str("Shadow\x00")), 1)
	d.uniforms[gfx.Program(p)] = gl.GetUniformLocation(p, gl.Str("U\x00"))
	return gfx.Program(p), nil
}

// NewBuffer implements gfx.Device.
func (d *Device) NewBuffer() gfx.Buffer { return gfx.Buffer(generate(gl.GenBuffers)) }

// NewLayout implements gfx.Device.
func (d *Device) NewLayout(streams ...gfx.Stream) gfx.Layout {
	array := generate(gl.GenVertexArrays)
	gl.BindVertexArray(array)
	var location uint32
	for _, s := range streams {
		gl.BindBuffer(gl.ARRAY_BUFFER, uint32(s.Buffer))
		for i := range s.Vec4s {
			gl.EnableVertexAttribArray(location)
			gl.VertexAttribPointerWithOffset(location, 4, gl.FLOAT, false, int32(16*s.Vec4s), uintptr(16*i))
			if s.PerInstance {
				gl.VertexAttribDivisor(location, 1)
			}
			location++
		}
	}
	return gfx.Layout(array)
}

func bind(unit uint32, t gfx.Texture) {
	gl.ActiveTexture(gl.TEXTURE0 + unit)
	gl.BindTexture(gl.TEXTURE_2D, uint32(t))
}

func newTexture(unit uint32, size, internal int32, format uint32) gfx.Texture {
	t := gfx.Texture(generate(gl.GenTextures))
	bind(unit, t)
	gl.TexImage2D(gl.TEXTURE_2D, 0, internal, size, size, 0, format, gl.UNSIGNED_BYTE, nil)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE)
	return t
}

// NewImage implements gfx.Device.
func (d *Device) NewImage(size int) gfx.Texture {
	t := newTexture(0, int32(size), gl.RGBA8, gl.RGBA)
	d.textures[t] = texture{size: int32(size)}
	return t
}

// NewShadowMap implements gfx.Device.
func (d *Device) NewShadowMap(size int) gfx.Texture {
	t := newTexture(1, int32(size), gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE)
	d.textures[t] = texture{generate(gl.GenFramebuffers), int32(size)}
	gl.BindFramebuffer(gl.FRAMEBUFFER, d.textures[t].frame)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, uint32(t), 0)
	gl.DrawBuffer(gl.NONE)
	gl.ReadBuffer(gl.NONE)
	return t
}

// Upload implements gfx.Device.
func (d *Device) Upload(b gfx.Buffer, data []float32) {
	if len(data) > 0 {
		gl.BindBuffer(gl.ARRAY_BUFFER, uint32(b))
		gl.BufferData(gl.ARRAY_BUFFER, 4*len(data), gl.Ptr(&data[0]), gl.DYNAMIC_DRAW)
	}
}

// UploadRows implements gfx.Device.
func (d *Device) UploadRows(t gfx.Texture, y int, rgba []byte) {
	if len(rgba) > 0 {
		size := d.textures[t].size
		bind(0, t)
		gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, int32(y), size, int32(len(rgba))/(4*size), gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(&rgba[0]))
	}
}

func begin(frame uint32, width, height int32) {
	gl.BindFramebuffer(gl.FRAMEBUFFER, frame)
	gl.Viewport(0, 0, width, height)
	gl.DepthMask(true)
	gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
}

// BeginShadow implements gfx.Device.
func (d *Device) BeginShadow(t gfx.Texture) {
	tex := d.textures[t]
	begin(tex.frame, tex.size, tex.size)
}

func (d *Device) attach(frame, buffer, attachment, format uint32, samples int32) {
	gl.BindFramebuffer(gl.FRAMEBUFFER, frame)
	gl.BindRenderbuffer(gl.RENDERBUFFER, buffer)
	gl.RenderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, d.width, d.height)
	gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, buffer)
}

// BeginScene implements gfx.Device.
func (d *Device) BeginScene(width, height int, antialias bool) {
	if w, h := int32(width), int32(height); w != d.width || h != d.height || antialias != d.antialias {
		d.width = w
		d.height = h
		d.antialias = antialias
		var samples int32
		if antialias {
			samples = 4
			d.attach(d.resolved.frame, d.resolved.color, gl.COLOR_ATTACHMENT0, gl.RGBA8, 0)
		}
		d.attach(d.scene.frame, d.scene.color, gl.COLOR_ATTACHMENT0, gl.RGBA8, samples)
		d.attach(d.scene.frame, d.scene.depth, gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24, samples)
	}
	begin(d.scene.frame, d.width, d.height)
	d.sceneBegun = true
}

func (d *Device) blit(from, to uint32, width, height int32, filter uint32) {
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, from)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, to)
	gl.BlitFramebuffer(0, 0, d.width, d.height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, filter)
}

// BeginScreen implements gfx.Device.
func (d *Device) BeginScreen(width, height int) {
	w, h := int32(width), int32(height)
	if !d.sceneBegun {
		begin(0, w, h)
		return
	}
	d.sceneBegun = false
	from := d.scene.frame
	if d.antialias {
		d.blit(from, d.resolved.frame, d.width, d.height, gl.NEAREST)
		from = d.resolved.frame
	}
	d.blit(from, 0, w, h, gl.LINEAR)
	gl.Viewport(0, 0, w, h)
}

func enable(capability uint32, on bool) {
	if on {
		gl.Enable(capability)
	} else {
		gl.Disable(capability)
	}
}

// Draw implements gfx.Device.
func (d *Device) Draw(c gfx.Call) {
	gl.UseProgram(uint32(c.Program))
	enable(gl.DEPTH_TEST, c.Mode&gfx.DepthTest != 0)
	enable(gl.CULL_FACE, c.Mode&gfx.CullBack != 0)
	enable(gl.BLEND, c.Mode&gfx.Blend != 0)
	gl.DepthMask(c.Mode&gfx.DepthWrite != 0)
	bind(0, c.Image)
	bind(1, c.Shadow)
	gl.Uniform4fv(d.uniforms[c.Program], int32(len(c.Uniforms)/4), &c.Uniforms[0])
	gl.BindVertexArray(uint32(c.Layout))
	gl.DrawArraysInstanced(gl.TRIANGLES, 0, int32(c.Vertices), int32(c.Instances))
}
