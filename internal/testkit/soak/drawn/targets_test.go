package drawn

import "github.com/hindcast/hindcast"

// foresee draws further options of a Shared crowd, which then meet its load, its churn and its changes of owner.
func (c *crowd[T]) foresee(d dice) []hindcast.KindOption {
	var options []hindcast.KindOption
	c.forecast = !d.oneIn(4)
	if c.forecast {
		options = append(options, hindcast.Rewound)
	}
	c.relayed = d.oneIn(2)
	if c.relayed {
		c.match.crowds.relayed = true
		options = append(options, hindcast.Relayed)
	}
	c.switchesAt = pick(d, 0, 0, 15.0, 30)
	if c.switchesAt > 0 {
		options = append(options, hindcast.PredictWithin(c.switchesAt))
	}
	c.match.note("%s: rewound %t, relayed %t, predicted within %v", c.name, c.forecast, c.relayed, c.switchesAt)
	return options
}
