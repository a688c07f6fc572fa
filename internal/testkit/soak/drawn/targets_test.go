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
	reach := pick(d, 0, 0, 15.0, 30)
	if reach > 0 {
		c.switches = true
		options = append(options, hindcast.PredictWithin(reach))
	}
	c.match.note("%s: rewound %t, relayed %t, predicted within %v", c.name, c.forecast, c.relayed, reach)
	return options
}
