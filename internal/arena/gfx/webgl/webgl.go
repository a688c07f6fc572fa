//go:build js && wasm

// Package webgl is the browser's gfx.Device.
package webgl

import (
	"errors"
	"fmt"
	"syscall/js"
	"unsafe"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

const header = "#version 300 es\nprecision highp float;\nprecision highp sampler2DShadow;\n"

type program struct{ object, uniforms js.Value }

type texture struct {
	object, frame js.Value
	size          int
}

// target is an off-screen framebuffer.
type target struct{ frame, color, depth js.Value }

type device struct {
	gl       js.Value
	programs []program
	buffers  []js.Value
	layouts  []js.Value
	textures []texture

	// Two views of the memory through which all data crosses to JavaScript.
	bytes, floats js.Value
	stagingBytes  int

	scene, resolved target
	width, height   int
	antialias       bool
	sceneBegun      bool
	software        bool

	// What is bound now, to spare calls into JavaScript.
	mode    gfx.Mode
	program gfx.Program
	bound   [2]gfx.Texture
}

// New returns a device that draws on a canvas element.
func New(canvas js.Value) (gfx.Device, error) {
	options := js.Global().Get("Object").New()
	for _, off := range []string{"alpha", "antialias", "depth"} {
		options.Set(off, false)
	}
	options.Set("powerPreference", "high-performance")
	gl := canvas.Call("getContext", "webgl2", options)
	if !gl.Truthy() {
		return nil, errors.New("this browser has no WebGL2, or has it turned off")
	}
	d := &device{gl: gl, mode: gfx.DepthWrite}
	name := gl.Call("getParameter", glRenderer).String()
	if name == "WebKit WebGL" && gl.Call("getExtension", "WEBGL_debug_renderer_info").Truthy() {
		name = gl.Call("getParameter", glUnmaskedRenderer).String()
	}
	d.software = gfx.IsSoftware(name)
	gl.Call("blendFunc", glOne, glOneMinusSrcAlpha)
	gl.Call("depthFunc", glLequal)
	for _, t := range []*target{&d.scene, &d.resolved} {
		*t = target{gl.Call("createFramebuffer"), gl.Call("createRenderbuffer"), gl.Call("createRenderbuffer")}
	}
	return d, nil
}

func (d *device) Software() bool { return d.software }

func (d *device) NewProgram(vertex, fragment string) (gfx.Program, error) {
	p := d.gl.Call("createProgram")
	for kind, source := range map[int]string{glVertexShader: vertex, glFragmentShader: fragment} {
		s := d.gl.Call("createShader", kind)
		d.gl.Call("shaderSource", s, header+source)
		d.gl.Call("compileShader", s)
		if !d.gl.Call("getShaderParameter", s, glCompileStatus).Truthy() {
			return 0, fmt.Errorf("compiling a shader: %s", d.gl.Call("getShaderInfoLog", s).String())
		}
		d.gl.Call("attachShader", p, s)
	}
	d.gl.Call("linkProgram", p)
	if !d.gl.Call("getProgramParameter", p, glLinkStatus).Truthy() {
		return 0, fmt.Errorf("linking shaders: %s", d.gl.Call("getProgramInfoLog", p).String())
	}
	d.gl.Call("useProgram", p)
	d.gl.Call("uniform1i", d.gl.Call("getUniformLocation", p, "Shadow"), 1)
	d.programs = append(d.programs, program{p, d.gl.Call("getUniformLocation", p, "U")})
	d.program = gfx.Program(len(d.programs))
	return d.program, nil
}

func (d *device) NewBuffer() gfx.Buffer {
	d.buffers = append(d.buffers, d.gl.Call("createBuffer"))
	return gfx.Buffer(len(d.buffers))
}

func (d *device) NewLayout(streams ...gfx.Stream) gfx.Layout {
	array := d.gl.Call("createVertexArray")
	d.gl.Call("bindVertexArray", array)
	location := 0
	for _, s := range streams {
		d.gl.Call("bindBuffer", glArrayBuffer, d.buffers[s.Buffer-1])
		for i := range s.Vec4s {
			d.gl.Call("enableVertexAttribArray", location)
			d.gl.Call("vertexAttribPointer", location, 4, glFloat, false, 16*s.Vec4s, 16*i)
			if s.PerInstance {
				d.gl.Call("vertexAttribDivisor", location, 1)
			}
			location++
		}
	}
	d.layouts = append(d.layouts, array)
	return gfx.Layout(len(d.layouts))
}

func (d *device) newTexture(unit, size, format int) gfx.Texture {
	d.textures = append(d.textures, texture{object: d.gl.Call("createTexture"), size: size})
	t := gfx.Texture(len(d.textures))
	d.bind(unit, t)
	d.gl.Call("texStorage2D", glTexture2D, 1, format, size, size)
	d.gl.Call("texParameteri", glTexture2D, glTextureMinFilter, glLinear)
	d.gl.Call("texParameteri", glTexture2D, glTextureWrapS, glClampToEdge)
	d.gl.Call("texParameteri", glTexture2D, glTextureWrapT, glClampToEdge)
	return t
}

func (d *device) NewImage(size int) gfx.Texture { return d.newTexture(0, size, glRGBA8) }

func (d *device) NewShadowMap(size int) gfx.Texture {
	t := d.newTexture(1, size, glDepthComponent16)
	d.gl.Call("texParameteri", glTexture2D, glTextureCompareMode, glCompareRefToTexture)
	tex := &d.textures[t-1]
	tex.frame = d.gl.Call("createFramebuffer")
	d.gl.Call("bindFramebuffer", glFramebuffer, tex.frame)
	d.gl.Call("framebufferTexture2D", glFramebuffer, glDepthAttachment, glTexture2D, tex.object, 0)
	return t
}

func (d *device) bind(unit int, t gfx.Texture) {
	d.gl.Call("activeTexture", glTexture0+unit)
	d.gl.Call("bindTexture", glTexture2D, d.textures[t-1].object)
	d.bound[unit] = t
}

func (d *device) stage(data []byte) {
	if len(data) > d.stagingBytes {
		d.stagingBytes = (len(data) + 0xffff) &^ 0xffff
		d.bytes = js.Global().Get("Uint8Array").New(d.stagingBytes)
		d.floats = js.Global().Get("Float32Array").New(d.bytes.Get("buffer"))
	}
	js.CopyBytesToJS(d.bytes, data)
}

func (d *device) stageFloats(data []float32) {
	d.stage(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 4*len(data)))
}

func (d *device) Upload(b gfx.Buffer, data []float32) {
	if len(data) == 0 {
		return // WebGL takes a length of 0 to mean the whole array
	}
	d.stageFloats(data)
	d.gl.Call("bindBuffer", glArrayBuffer, d.buffers[b-1])
	d.gl.Call("bufferData", glArrayBuffer, d.floats, glDynamicDraw, 0, len(data))
}

func (d *device) UploadRows(t gfx.Texture, y int, rgba []byte) {
	if len(rgba) == 0 {
		return
	}
	size := d.textures[t-1].size
	d.stage(rgba)
	d.bind(0, t)
	d.gl.Call("texSubImage2D", glTexture2D, 0, 0, y, size, len(rgba)/(4*size), glRGBA, glUnsignedByte, d.bytes, 0)
}

func (d *device) begin(frame js.Value, width, height int) {
	d.gl.Call("bindFramebuffer", glFramebuffer, frame)
	d.gl.Call("viewport", 0, 0, width, height)
	d.setMode(d.mode | gfx.DepthWrite)
	d.gl.Call("clear", glColorBufferBit|glDepthBufferBit)
}

func (d *device) BeginShadow(t gfx.Texture) {
	tex := d.textures[t-1]
	d.begin(tex.frame, tex.size, tex.size)
}

func (d *device) attach(frame, buffer js.Value, attachment, format, samples int) {
	d.gl.Call("bindFramebuffer", glFramebuffer, frame)
	d.gl.Call("bindRenderbuffer", glRenderbuffer, buffer)
	d.gl.Call("renderbufferStorageMultisample", glRenderbuffer, samples, format, d.width, d.height)
	d.gl.Call("framebufferRenderbuffer", glFramebuffer, attachment, glRenderbuffer, buffer)
}

func (d *device) BeginScene(width, height int, antialias bool) {
	if width != d.width || height != d.height || antialias != d.antialias {
		d.width = width
		d.height = height
		d.antialias = antialias
		samples := 0
		if antialias {
			samples = 4
			d.attach(d.resolved.frame, d.resolved.color, glColorAttachment0, glRGBA8, 0)
		}
		d.attach(d.scene.frame, d.scene.color, glColorAttachment0, glRGBA8, samples)
		d.attach(d.scene.frame, d.scene.depth, glDepthAttachment, glDepthComponent24, samples)
	}
	d.begin(d.scene.frame, width, height)
	d.sceneBegun = true
}

func (d *device) blit(from, to js.Value, width, height, filter int) {
	d.gl.Call("bindFramebuffer", glReadFramebuffer, from)
	d.gl.Call("bindFramebuffer", glDrawFramebuffer, to)
	d.gl.Call("blitFramebuffer", 0, 0, d.width, d.height, 0, 0, width, height, glColorBufferBit, filter)
}

func (d *device) BeginScreen(width, height int) {
	if !d.sceneBegun {
		d.begin(js.Null(), width, height)
		return
	}
	d.sceneBegun = false
	from := d.scene.frame
	if d.antialias {
		d.blit(from, d.resolved.frame, d.width, d.height, glNearest)
		from = d.resolved.frame
	}
	filter := glLinear
	if d.software { // where filtering costs more than drawing the map
		filter = glNearest
	}
	d.blit(from, js.Null(), width, height, filter)
	d.gl.Call("viewport", 0, 0, width, height)
}

func (d *device) setMode(m gfx.Mode) {
	changed := m ^ d.mode
	d.mode = m
	for _, s := range [...]struct {
		flag       gfx.Mode
		capability int
	}{{gfx.DepthTest, glDepthTest}, {gfx.CullBack, glCullFace}, {gfx.Blend, glBlend}} {
		switch {
		case changed&s.flag == 0:
		case m&s.flag != 0:
			d.gl.Call("enable", s.capability)
		default:
			d.gl.Call("disable", s.capability)
		}
	}
	if changed&gfx.DepthWrite != 0 {
		d.gl.Call("depthMask", m&gfx.DepthWrite != 0)
	}
}

func (d *device) Draw(c gfx.Call) {
	p := d.programs[c.Program-1]
	if d.program != c.Program {
		d.program = c.Program
		d.gl.Call("useProgram", p.object)
	}
	d.setMode(c.Mode)
	for unit, t := range [...]gfx.Texture{c.Image, c.Shadow} {
		if t != 0 && t != d.bound[unit] {
			d.bind(unit, t)
		}
	}
	d.stageFloats(c.Uniforms)
	d.gl.Call("uniform4fv", p.uniforms, d.floats, 0, len(c.Uniforms))
	d.gl.Call("bindVertexArray", d.layouts[c.Layout-1])
	d.gl.Call("drawArraysInstanced", glTriangles, 0, c.Vertices, c.Instances)
}
