package tool

import (
	"cmp"
	"flag"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

func flags(command string, set *flag.FlagSet) func(*cli.Game) error {
	switch command {
	case "serve":
		return serveFlags(set)
	case "lab", "sweep":
		m := new(meter)
		set.IntVar(&m.options.Map, "map", 0, "the first round's map: 0 or 1")
		set.DurationVar(&m.options.CoverLimit, "cover-limit", 0, "spare victims who reached cover longer ago than this (default no limit)")
		return meterFlags(set, m)
	case "bots":
		return meterFlags(set, new(meter))
	}
	return nil
}

func serveFlags(set *flag.FlagSet) func(*cli.Game) error {
	roundTime := set.Duration("round-time", 3*time.Minute, "length of a round; 0 never ends it")
	return func(g *cli.Game) error {
		setRules(g, rules.Options{RoundTime: cmp.Or(*roundTime, -1)})
		return upTo("--round-time", *roundTime, 24*time.Hour)
	}
}

func meterFlags(set *flag.FlagSet, m *meter) func(*cli.Game) error {
	scenario := set.String("scenario", "rifle", "the `name` of what the bots do: rifle, solo, brawl or fun; solo has one player")
	return func(g *cli.Game) (err error) {
		m.style, err = bot.ParseStyle(*scenario)
		if err != nil {
			return fmt.Errorf("--scenario: %w", err)
		}
		g.Meter = m
		return cmp.Or(upTo("--map", m.options.Map, level.Count-1), upTo("--cover-limit", m.options.CoverLimit, 2*time.Second))
	}
}

func upTo[T int | time.Duration](name string, v, most T) error {
	if v < 0 || v > most {
		return fmt.Errorf("%s is %v, and must be from %v to %v", name, v, T(0), most)
	}
	return nil
}
