package schema

import "slices"

// A server may have steps, kinds and fields that its clients lack. So nothing on the wire, and no key of code that
// a client runs, may depend on them. Kinds that are never sent come last in a game, and their effects too.

// SentKinds returns the kinds that come before the never-sent ones at the end.
func (g *Game) SentKinds() []*Kind {
	n := len(g.Kinds)
	for n > 0 && g.Kinds[n-1].Audience == Server {
		n--
	}
	return g.Kinds[:n]
}

// OnClients reports whether any client can run the step.
func (s Step) OnClients() bool { return !s.Server && (s.Kind == nil || s.Kind.Audience != Server) }

// SentTwins counts the columns of Twinned that some client is sent.
func (l *Layout) SentTwins() (n int) {
	for _, i := range l.Twinned {
		if l.Columns[i].Audience < Server {
			n++
		}
	}
	return n
}

// SendsTwins reports whether there are any.
func (l *Layout) SendsTwins() bool {
	return slices.ContainsFunc(l.Twinned, func(i int) bool { return l.Columns[i].Audience < Server })
}

// SharedParts is Parts less what only the server has.
func (g *Game) SharedParts() []Part {
	shared := *g
	shared.Kinds = nil
	for _, k := range g.SentKinds() {
		kind := *k
		kind.Layout = sharedLayout(k.Layout)
		shared.Kinds = append(shared.Kinds, &kind)
	}
	shared.Steps = slices.DeleteFunc(slices.Clone(g.Steps), func(s Step) bool { return !s.OnClients() })
	shared.Effects = slices.DeleteFunc(slices.Clone(g.Effects), func(t EffectType) bool { return t.Kind.Audience == Server })
	return shared.Parts()
}

// sharedLayout returns a kind's layout less the server's columns. It is fit only to be described.
func sharedLayout(l *Layout) *Layout {
	out := &Layout{Name: l.Name, Aim: -1}
	for i, c := range l.Columns {
		if c.Audience == Server {
			continue
		}
		at := out.Width()
		if i == l.Position && l.Dims > 0 {
			out.Position, out.Dims = at, l.Dims
		}
		if i == l.Aim {
			out.Aim = at
		}
		if i == l.Mount.Parent && l.Mount.Attachable {
			out.Mount.Parent, out.Mount.Attachable = at, true
		}
		if i == l.Mount.Facing && l.Mount.Turns != Unturned {
			out.Mount.Facing, out.Mount.Turns = at, l.Mount.Turns
		}
		if c.List != nil {
			out.Lists = append(out.Lists, at)
		}
		c.Twin = min(c.Twin, 1) // that it has one matters, and not where
		out.Columns = append(out.Columns, c)
	}
	return out
}
