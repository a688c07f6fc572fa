// Package gfxtest has a graphics device that counts instead of drawing.
package gfxtest

import "github.com/hindcast/hindcast/internal/arena/gfx"

// Device is a gfx.Device for tests. The zero value is ready.
type Device struct {
	Draws     int // draw calls
	Instances int // over all draw calls
	Uploads   int // of buffers and images
	NotFinite int // NaNs and infinities in buffers and uniforms
	handles   int
}

func (d *Device) next() int { d.handles++; return d.handles }

func (d *Device) check(data []float32) {
	for _, v := range data {
		if v*0 != 0 {
			d.NotFinite++
		}
	}
}

// NewProgram implements gfx.Device.
func (d *Device) NewProgram(_, _ string) (gfx.Program, error) { return gfx.Program(d.next()), nil }

// NewBuffer implements gfx.Device.
func (d *Device) NewBuffer() gfx.Buffer { return gfx.Buffer(d.next()) }

// NewLayout implements gfx.Device.
func (d *Device) NewLayout(...gfx.Stream) gfx.Layout { return gfx.Layout(d.next()) }

// NewImage implements gfx.Device.
func (d *Device) NewImage(int) gfx.Texture { return gfx.Texture(d.next()) }

// NewShadowMap implements gfx.Device.
func (d *Device) NewShadowMap(int) gfx.Texture { return gfx.Texture(d.next()) }

// Upload implements gfx.Device.
func (d *Device) Upload(_ gfx.Buffer, data []float32) { d.Uploads++; d.check(data) }

// UploadRows implements gfx.Device.
func (d *Device) UploadRows(gfx.Texture, int, []byte) { d.Uploads++ }

// BeginShadow implements gfx.Device.
func (d *Device) BeginShadow(gfx.Texture) {}

// BeginScene implements gfx.Device.
func (d *Device) BeginScene(int, int, bool) {}

// BeginScreen implements gfx.Device.
func (d *Device) BeginScreen(int, int) {}

// Draw implements gfx.Device.
func (d *Device) Draw(c gfx.Call) { d.Draws++; d.Instances += c.Instances; d.check(c.Uniforms) }

// Software implements gfx.Device.
func (d *Device) Software() bool { return false }
