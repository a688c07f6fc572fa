package sound

import (
	"math/rand/v2"
	"syscall/js"
	"unsafe"
)

// maxVoices bounds the sounds that play at once. A further one takes the place of the oldest.
const maxVoices = 24

// channel is a chain of nodes that one sound at a time plays through.
type channel struct{ source, filter, gain, panner js.Value }

type output struct {
	context  js.Value
	buffers  [effectCount]js.Value
	channels [maxVoices]channel
	next     int
}

// newOutput synthesises the effects now, and opens the audio context on the
// first gesture, since browsers refuse it before.
func newOutput() *output {
	o, window := new(output), js.Global()
	if !window.Get("AudioContext").Truthy() {
		return o
	}
	for e := range effectCount {
		o.buffers[e] = audioBuffer(synthesize(e))
	}
	ignore := js.FuncOf(func(js.Value, []js.Value) any { return nil })
	wake := js.FuncOf(func(js.Value, []js.Value) any {
		if activation := window.Get("navigator").Get("userActivation"); activation.Truthy() && !activation.Get("hasBeenActive").Bool() {
			return nil
		}
		if !o.context.Truthy() {
			o.open()
		} else if !o.running() {
			o.context.Call("resume").Call("catch", ignore)
		}
		return nil
	})
	window.Call("addEventListener", "mousedown", wake)
	window.Call("addEventListener", "keydown", wake)
	return o
}

func audioBuffer(samples []float32) js.Value {
	options := js.Global().Get("Object").New()
	options.Set("length", len(samples))
	options.Set("sampleRate", sampleRate)
	buffer := js.Global().Get("AudioBuffer").New(options)
	bytes := js.Global().Get("Uint8Array").New(4 * len(samples))
	js.CopyBytesToJS(bytes, unsafe.Slice((*byte)(unsafe.Pointer(&samples[0])), 4*len(samples)))
	buffer.Call("copyToChannel", js.Global().Get("Float32Array").New(bytes.Get("buffer")), 0)
	return buffer
}

func (o *output) open() {
	o.context = js.Global().Get("AudioContext").New()
	limiter := o.context.Call("createDynamicsCompressor")
	limiter.Call("connect", o.context.Get("destination"))
	for i := range o.channels {
		c := &o.channels[i]
		c.filter = o.context.Call("createBiquadFilter")
		c.gain = o.context.Call("createGain")
		c.panner = o.context.Call("createStereoPanner")
		c.filter.Call("connect", c.gain).Call("connect", c.panner).Call("connect", limiter)
	}
}

func (o *output) running() bool {
	return o.context.Truthy() && o.context.Get("state").String() == "running"
}

// play muffles a sound as its nearness falls from 1 towards 0.
func (o *output) play(e Effect, gain, pan, nearness float64) {
	if !o.running() {
		return
	}
	c := &o.channels[o.next]
	o.next = (o.next + 1) % maxVoices
	if c.source.Truthy() {
		c.source.Call("stop")
	}
	c.filter.Get("frequency").Set("value", 1500+6400*nearness)
	c.gain.Get("gain").Set("value", gain)
	c.panner.Get("pan").Set("value", pan)
	c.source = o.context.Call("createBufferSource")
	c.source.Set("buffer", o.buffers[e])
	if e <= Explosion { // no two shots sound quite alike
		c.source.Get("playbackRate").Set("value", 0.95+0.1*rand.Float64())
	}
	c.source.Call("connect", c.filter)
	c.source.Call("start")
}
