package app

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

// degreesPerCount is how far one count of the mouse turns the view at a sensitivity of 1.
const degreesPerCount = 0.022

var (
	sensitivityRange = ui.Range{Min: 0.2, Max: 12, Step: 0.1, Decimals: 1}
	volumeRange      = ui.Range{Max: 100, Step: 5, Unit: "%"}
	qualityNames     = []string{"Auto", "High", "Medium", "Low"} // in the order of render.Quality
)

// settings are what is kept between runs. A query parameter of the same name overrides each.
type settings struct {
	name                string
	sensitivity, volume float64
	quality             int
	invert              bool
}

func loadSettings(h shell.Host) settings {
	get := func(key string) string { return cmp.Or(h.Query(key), h.Setting(key)) }
	number := func(key string, scale ui.Range, otherwise float64) float64 {
		if v, err := strconv.ParseFloat(get(key), 64); err == nil && v >= scale.Min && v <= scale.Max {
			return v
		}
		return otherwise
	}
	return settings{
		name:        clip(get("name"), rules.MaxName),
		sensitivity: number("sensitivity", sensitivityRange, 4),
		volume:      number("volume", volumeRange, 60),
		quality:     max(slices.IndexFunc(qualityNames, func(q string) bool { return strings.EqualFold(q, get("quality")) }), 0),
		invert:      get("invert") == "true",
	}
}

// save keeps what differs from before, so that an override lasts for its own run only.
func (s settings) save(h shell.Host, before settings) {
	was := before.texts()
	for key, value := range s.texts() {
		if value != was[key] {
			h.SetSetting(key, value)
		}
	}
}

func (s settings) texts() map[string]string {
	return map[string]string{
		"name":        s.name,
		"sensitivity": strconv.FormatFloat(s.sensitivity, 'f', 1, 64),
		"volume":      strconv.FormatFloat(s.volume, 'f', 0, 64),
		"quality":     qualityNames[s.quality],
		"invert":      strconv.FormatBool(s.invert),
	}
}

// clip cuts text to a length in bytes, between letters.
func clip(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
