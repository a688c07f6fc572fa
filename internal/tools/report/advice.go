package report

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/lab"
)

// The shares, in percent, above which players notice.
const (
	mostClamped = 5
	mostLate    = 3
	mostStarved = 3
)

// notes returns advice on the settings.
func notes(r Results) (all []string) {
	if r.Report.Players == 0 {
		return nil // the page says so, and no other advice would help
	}
	views := r.Audit.RewindsChecked + r.Audit.RewindsClamped
	if views == 0 {
		all = append(all, "No rewind was checked. If the game has shots, have its bot fire, and its rule call Tick.Seen.")
	} else if share := 100 * r.Audit.RewindsClamped / views; share > mostClamped {
		all = append(all, fmt.Sprintf("%d%% of rewinds were clamped, so those shots were not judged on what was drawn. "+
			"Raise ServerConfig.MaxRewind if players on such links are to hit what they see.", share))
	}
	if late := r.Report.LateCommandsPct; late > mostLate {
		all = append(all, fmt.Sprintf("%.0f%% of commands were late. That is the link's loss and bursts of delay, and costs a correction "+
			"wherever the input had changed.", late))
	}
	if starved := r.Report.StarvedFramesPct; starved > mostStarved {
		all = append(all, fmt.Sprintf("%.0f%% of frames were starved, and a change waited up to %.0f ms. If the link has room, raise "+
			"ServerConfig.MaxBytesPerSecond; if not, send fewer entities, with Within or a Filter.", starved, r.Report.StaleMsMax))
	}
	return all
}

// costAdvice says how to make a field cheaper, from how it is declared.
func costAdvice(game *schema.Game, name string) string {
	for _, k := range game.Kinds {
		for i, c := range k.Layout.Columns {
			if k.Layout.Name+"."+c.Name == name {
				return columnAdvice(&c, i >= k.Layout.Position && i < k.Layout.Position+k.Layout.Dims)
			}
		}
	}
	return ""
}

func columnAdvice(c *schema.Column, position bool) string {
	advice := "If it counts ticks, store the tick at which it ends, which does not change."
	switch {
	case c.List != nil:
		advice = "A list costs what changes in it. Keep elements in place, and give their fields steps and ranges."
	case c.Text > 0:
		advice = "Text that changes often is costly. Send a number that stands for it."
	case c.Wrap != 0:
		return "An angle has one step. If it follows from other fields, work it out when drawing."
	case c.Twin > 0, c.Exact:
		advice = "It has no step. Give it the coarsest that looks right, such as step=1/64."
	case c.PerUnit != 0:
		advice = fmt.Sprintf("Its step is %s. Each doubling saves up to a bit a change.", step(c.PerUnit))
	}
	if position {
		advice += " Within sends a kind only to those who are near."
	} else if c.Audience == schema.Everyone {
		advice += " If only its owner needs it, tag it owner."
	}
	return advice
}

func step(perUnit float64) string {
	if perUnit > 1 {
		return fmt.Sprintf("1/%.6g", perUnit)
	}
	return fmt.Sprintf("%.6g", 1/perUnit)
}

// correctionAdvice goes by the commonest cause, unless the field has a fault.
func correctionAdvice(c lab.Corrected, findings []lab.Finding) string {
	i := slices.IndexFunc(findings, func(f lab.Finding) bool {
		return f.Kind == c.Kind && f.Field == c.Field && f.Fault != lab.InexactRewind
	})
	switch {
	case i >= 0:
		return "It " + findings[i].Fault.What() + ": see above."
	case c.LateCommand > c.Outside:
		return "Mostly the link's doing. Nothing, unless it shows in play."
	case c.Field == "":
		return "If a client cannot know whether this spawn will happen, make it Unpredicted."
	}
	return "Expected for damage and collisions. What the server knows ahead of time can be an announced Effect."
}
