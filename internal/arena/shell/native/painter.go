//go:build native

package native

import (
	"runtime"
	"sync/atomic"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/gfx/opengl"
)

type verb uint8

const (
	upload verb = iota
	uploadRows
	beginShadow
	beginScene
	beginScreen
	draw
)

// op is one recorded call of a gfx.Device.
type op struct {
	verb      verb
	a, b      int
	antialias bool
	floats    []float32
	bytes     []byte
	call      gfx.Call
}

// recording is one frame's calls, with copies of their data.
type recording struct {
	ops    []op
	floats []float32
	bytes  []byte
	vsync  bool
}

func keep[T float32 | byte](store *[]T, data []T) []T {
	*store = append(*store, data...)
	return (*store)[len(*store)-len(data):]
}

// painter is a gfx.Device that records a frame on the main thread and plays it
// on the thread that owns the OpenGL context. At most one frame is in flight.
type painter struct {
	gl          *opengl.Device
	next, shown *recording
	jobs        chan func() // nil if there is no second thread
	paint       func()
	busy        atomic.Bool
}

// startPainter draws on the main thread unless it is threaded. On macOS GLFW 3.3 updates the context from
// the main thread when the window moves, which may crash a second thread that is drawing.
func startPainter(window *glfw.Window, threaded bool) (p *painter, err error) {
	p = &painter{next: new(recording), shown: new(recording)}
	if threaded {
		p.jobs = make(chan func(), 1)
		go func() {
			runtime.LockOSThread()
			for job := range p.jobs {
				job()
			}
		}()
	}
	p.wait(func() {
		window.MakeContextCurrent()
		glfw.SwapInterval(1)
		p.gl, err = opengl.New()
	})
	if err != nil {
		p.stop()
		return nil, err
	}
	vsync := true
	p.paint = func() {
		if vsync != p.shown.vsync {
			vsync = p.shown.vsync
			glfw.SwapInterval(map[bool]int{true: 1}[vsync])
		}
		p.shown.play(p.gl)
		window.SwapBuffers()
		p.gl.Finish() // so that the driver queues no frames, each of which would add lag
		p.busy.Store(false)
		glfw.PostEmptyEvent()
	}
	return p, nil
}

func (p *painter) start(job func()) {
	if p.jobs == nil {
		job()
		return
	}
	p.jobs <- job
}

// wait runs a job on the OpenGL thread.
func (p *painter) wait(job func()) {
	done := make(chan struct{})
	p.start(func() {
		job()
		close(done)
	})
	<-done
}

func (p *painter) stop() {
	p.wait(glfw.DetachCurrentContext)
	if p.jobs != nil {
		close(p.jobs)
	}
}

func (p *painter) ready() bool { return !p.busy.Load() }

func (p *painter) submit(vsync bool) {
	p.next.vsync = vsync
	p.next, p.shown = p.shown, p.next
	*p.next = recording{ops: p.next.ops[:0], floats: p.next.floats[:0], bytes: p.next.bytes[:0]}
	p.busy.Store(true)
	p.start(p.paint)
}

func (r *recording) play(d gfx.Device) {
	for i := range r.ops {
		switch o := &r.ops[i]; o.verb {
		case upload:
			d.Upload(gfx.Buffer(o.a), o.floats)
		case uploadRows:
			d.UploadRows(gfx.Texture(o.a), o.b, o.bytes)
		case beginShadow:
			d.BeginShadow(gfx.Texture(o.a))
		case beginScene:
			d.BeginScene(o.a, o.b, o.antialias)
		case beginScreen:
			d.BeginScreen(o.a, o.b)
		case draw:
			d.Draw(o.call)
		}
	}
}

func (p *painter) NewProgram(vertex, fragment string) (program gfx.Program, err error) {
	p.wait(func() { program, err = p.gl.NewProgram(vertex, fragment) })
	return program, err
}

func (p *painter) NewBuffer() (b gfx.Buffer) {
	p.wait(func() { b = p.gl.NewBuffer() })
	return b
}

func (p *painter) NewLayout(streams ...gfx.Stream) (l gfx.Layout) {
	p.wait(func() { l = p.gl.NewLayout(streams...) })
	return l
}

func (p *painter) NewImage(size int) (t gfx.Texture) {
	p.wait(func() { t = p.gl.NewImage(size) })
	return t
}

func (p *painter) NewShadowMap(size int) (t gfx.Texture) {
	p.wait(func() { t = p.gl.NewShadowMap(size) })
	return t
}

func (p *painter) record(o op) { p.next.ops = append(p.next.ops, o) }

func (p *painter) Upload(b gfx.Buffer, data []float32) {
	p.record(op{verb: upload, a: int(b), floats: keep(&p.next.floats, data)})
}

func (p *painter) UploadRows(t gfx.Texture, y int, rgba []byte) {
	p.record(op{verb: uploadRows, a: int(t), b: y, bytes: keep(&p.next.bytes, rgba)})
}

func (p *painter) BeginShadow(t gfx.Texture) { p.record(op{verb: beginShadow, a: int(t)}) }

func (p *painter) BeginScene(width, height int, antialias bool) {
	p.record(op{verb: beginScene, a: width, b: height, antialias: antialias})
}

func (p *painter) BeginScreen(width, height int) {
	p.record(op{verb: beginScreen, a: width, b: height})
}

func (p *painter) Draw(c gfx.Call) {
	c.Uniforms = keep(&p.next.floats, c.Uniforms)
	p.record(op{verb: draw, call: c})
}

func (p *painter) Software() bool { return p.gl.Software() }
