package panel

import (
	"cmp"
	"math"
	"time"

	"github.com/hindcast/hindcast/transport/degrade"
)

// A control is a slider or, with no step, a switch whose value is 0 or 1.
type control struct {
	heading           string // of the group that it starts
	label, unit       string
	hint              [2]string
	least, most, step float64
	get               func() float64
	set               func(float64)
	top               float64
	isRate, isRewind  bool
}

func (c *control) isSwitch() bool { return c.step == 0 }

func (c *control) height() float64 {
	if c.isSwitch() {
		return switchHeight
	}
	return sliderHeight
}

func (c *control) flip() { c.set(1 - c.get()) }

func (c *control) slide(to float64) {
	to = min(max(math.Round(to/c.step)*c.step, c.least), c.most)
	if to != c.get() {
		c.set(to)
	}
}

func number(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func duration(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func (p *Panel) addControls() {
	p.height = margin + headingHeight + float64(len(plots))*plotHeight
	if p.config.Link != nil {
		p.addLink()
	}
	p.addRates()
	p.addTechniques()
	p.height += hintHeight + margin
}

func (p *Panel) add(heading string, controls ...control) {
	controls[0].heading = heading
	p.height += headingHeight
	for _, c := range controls {
		c.top = p.height
		p.height += c.height()
		p.controls = append(p.controls, c)
	}
}

func (p *Panel) addLink() {
	link := p.config.Link
	change := func(edit func(*degrade.Conditions, float64)) func(float64) {
		return func(v float64) {
			c := link.Conditions()
			edit(&c, v)
			_ = link.SetConditions(c) // a slider stays within its limits
		}
	}
	p.add("ADDED TO YOUR LINK",
		control{label: "Round trip", unit: " ms", most: 500, step: 10,
			hint: [2]string{"Your own moves stay instant.", "Others are drawn further in the past."},
			get:  func() float64 { return milliseconds(link.Conditions().RoundTrip) },
			set:  change(func(c *degrade.Conditions, ms float64) { c.RoundTrip = duration(ms) })},
		control{label: "Jitter", unit: " ms", most: 100, step: 2,
			hint: [2]string{"The buffers grow to hide it."},
			get:  func() float64 { return milliseconds(link.Conditions().Jitter) },
			set:  change(func(c *degrade.Conditions, ms float64) { c.Jitter = duration(ms) })},
		control{label: "Loss each way", unit: "%", most: 50, step: 1,
			hint: [2]string{"Commands are sent again, and", "a lost snapshot is drawn across."},
			get:  func() float64 { return 100 * link.Conditions().Loss },
			set:  change(func(c *degrade.Conditions, percent float64) { c.Loss = percent / 100 })})
}

// tune returns a setter that changes the tuning and gives it to the client.
func (p *Panel) tune(edit func(float64)) func(float64) {
	return func(v float64) {
		edit(v)
		p.config.Client.Tune(p.config.Tuning)
	}
}

func (p *Panel) addRates() {
	t := &p.config.Tuning
	rate := func(label string, asked, granted *int, hint string) control {
		return control{label: label, unit: " Hz", least: 10, most: 60, step: 1, isRate: true,
			hint: [2]string{hint, "The server may bound what you ask for."},
			get:  func() float64 { return float64(cmp.Or(*asked, *granted)) },
			set:  p.tune(func(hz float64) { *asked = int(hz) })}
	}
	p.add("RATES",
		rate("Commands", &t.CommandRate, &p.stats.CommandRate, "Fewer packets add delay to your input."),
		rate("Snapshots", &t.SnapshotRate, &p.stats.SnapshotRate, "Fewer snapshots need a longer buffer."),
		control{label: "Interpolation delay", unit: " ms", most: 400, step: 10,
			hint: [2]string{"How long a snapshot waits to be drawn.", "At 0 it adapts to the link."},
			get:  func() float64 { return milliseconds(t.Delay) },
			set:  p.tune(func(ms float64) { t.Delay = duration(ms) })})
}

// fitRates lets the sliders of rates reach the tick rate, once that is known.
func (p *Panel) fitRates() {
	for i := range p.controls {
		if c := &p.controls[i]; c.isRate && p.stats.TickRate > 0 {
			c.most = max(float64(p.stats.TickRate), c.least+1)
		}
	}
}

func (p *Panel) addTechniques() {
	t := &p.config.Tuning
	technique := func(label string, off *bool, hint [2]string) control {
		return control{label: label, hint: hint,
			get: func() float64 { return number(!*off) },
			set: p.tune(func(on float64) { *off = on == 0 })}
	}
	switches := []control{
		technique("Prediction", &t.NoPrediction, [2]string{"Off: your moves and shots wait", "a whole round trip."}),
		technique("Reconciliation", &t.NoReconciliation, [2]string{"Off: each snapshot drags you back", "to where the server last had you."}),
		technique("Smoothing", &t.NoSmoothing, [2]string{"Off: a correction jumps", "instead of gliding."}),
		technique("Interpolation", &t.NoInterpolation, [2]string{"Off: others jump between snapshots.", "Lower the snapshot rate to see it."}),
	}
	if p.config.Rewind != nil {
		switches = append(switches, control{label: "Rewind", isRewind: true,
			hint: [2]string{"Off, for everyone: shots at a runner", "pass behind them."},
			get:  func() float64 { return number(p.rewindIsOn()) },
			set:  func(on float64) { p.askRewind(on == 1) }})
	}
	p.add("TECHNIQUES", switches...)
}
