package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// tags holds a field's `net` tag, merged with those of the fields that enclose it.
type tags struct {
	step, min, max float64 // NaN if not given
	audience       Audience
	snap, blend    bool
	keep           bool
	quat           bool // the field is a part of a quaternion
	extrapolate    bool
	// The rest are not inherited.
	aim, position, facing bool
	ownMin, ownMax        bool
	was                   []string
}

func noTags() tags { return tags{step: math.NaN(), min: math.NaN(), max: math.NaN()} }

var stateTags = []string{"step", "min", "max", "owner", "group", "server", "snap", "blend", "extrapolate", "aim", "position", "facing", "was"}

var tagsByUse = [...][]string{
	State:   stateTags,
	element: stateTags, // a kind's struct may be an element too, where only the first six mean anything
	Input:   {"step", "min", "max", "keep", "owner", "was"},
	Value:   {"step", "min", "max", "was"},
}

// otherKeys belong to other packages, and so may hold any word.
var otherKeys = strings.Fields("json yaml toml xml db bson msgpack cbor csv form mapstructure gorm protobuf env validate")

// ourTag returns a field's net tag. A mistake in the key would publish a field that was meant to be
// private, so it refuses whatever looks like a try at one.
func ourTag(f reflect.StructField) (text string, err error) {
	found := false
	for rest := strings.TrimSpace(string(f.Tag)); rest != ""; {
		key, after, _ := strings.Cut(rest, ":")
		quoted, err := strconv.QuotedPrefix(after)
		if err != nil || quoted[0] != '"' || key == "" || strings.ContainsAny(key, "\",;= \t\n") {
			return "", errors.New("its tag is malformed; write it as `net:\"owner,step=1/64\"`")
		}
		rest = strings.TrimSpace(after[len(quoted):])
		switch value := quoted[1 : len(quoted)-1]; {
		case key == "net" && found:
			return "", errors.New("it has two net tags; join them with a comma")
		case key == "net":
			text, found = value, true
		case !slices.Contains(otherKeys, key) && meantForUs(strings.ToLower(key), value, strings.ToLower(f.Name)):
			return "", fmt.Errorf("its tag has the key %q; write it as `net:\"...\"`", key)
		}
	}
	return text, nil
}

func meantForUs(key, value, field string) bool {
	private := func(word string) bool {
		return (word == "owner" || word == "group" || word == "server") && !strings.Contains(field, word)
	}
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == '=' || r == ' ' })
	ourWords := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(tagsByUse[State], word) })
	ourLetters := strings.Trim(key, "net") == ""
	return key == "net" || key == "hindcast" || key == "step" || private(key) ||
		slices.ContainsFunc(words, private) || ourWords && (ourLetters || strings.Contains(key, "net") || strings.Contains(value, "step="))
}

func parseTags(f reflect.StructField, outer tags, use Use) (tags, error) {
	text, err := ourTag(f)
	t := outer
	t.aim, t.position = false, false
	t.ownMin, t.ownMax = false, false
	t.facing = false
	t.was = nil
	if text == "" {
		return t, err
	}
	for item := range strings.SplitSeq(text, ",") {
		name, value, valued := strings.Cut(strings.TrimSpace(item), "=")
		if !slices.Contains(tagsByUse[use], name) {
			return t, fmt.Errorf("unknown tag %q; here it may be one of %s", name, strings.Join(tagsByUse[use], ", "))
		}
		if number := t.number(name); number != nil {
			t.ownMin = t.ownMin || name == "min"
			t.ownMax = t.ownMax || name == "max"
			var ok bool
			*number, ok = parseNumber(value)
			if !ok {
				return t, fmt.Errorf("tag %s needs a number or a fraction, as in %s=1/64, not %q", name, name, value)
			}
			continue
		}
		if name == "was" {
			if err := checkFormerName(value); err != nil {
				return t, err
			}
			t.was = append(t.was, value)
			continue
		}
		if valued {
			return t, fmt.Errorf("tag %s takes no value", name)
		}
		t.set(name)
	}
	switch {
	case t.step < 1e-12 || t.step > 1e12:
		return t, fmt.Errorf("step must be between 1e-12 and 1e12, not %v", t.step)
	case t.min > t.max && f.Type.Kind() != reflect.Slice:
		return t, fmt.Errorf("min %v is above max %v", t.min, t.max)
	case t.snap && t.blend:
		return t, fmt.Errorf("it cannot both snap and blend")
	}
	return t, nil
}

func (t *tags) number(name string) *float64 {
	switch name {
	case "step":
		return &t.step
	case "min":
		return &t.min
	case "max":
		return &t.max
	}
	return nil
}

func (t *tags) set(name string) {
	switch name {
	case "group":
		t.audience = max(t.audience, Group)
	case "owner":
		t.audience = max(t.audience, Owner)
	case "server":
		t.audience = Server
	case "snap":
		t.snap = true
	case "blend":
		t.blend = true
	case "keep":
		t.keep = true
	case "extrapolate":
		t.extrapolate = true
	case "facing":
		t.facing = true
	case "aim":
		t.aim = true
	case "position":
		t.position = true
	}
}

func parseNumber(text string) (float64, bool) {
	top, bottom, fraction := strings.Cut(text, "/")
	v, err := strconv.ParseFloat(top, 64)
	if err == nil && fraction {
		var d float64
		d, err = strconv.ParseFloat(bottom, 64)
		v /= d
	}
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}
