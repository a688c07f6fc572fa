package ui

// Point is a place on the screen.
type Point struct{ X, Y float32 }

// Rect is an area of the screen. Lay things out by cutting pieces off it.
type Rect struct{ X, Y, W, H float32 }

// Contains reports whether p is in r.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.Y >= r.Y && p.X < r.X+r.W && p.Y < r.Y+r.H
}

// Center is the middle of r.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Inset shrinks r by x at the sides and by y at the top and bottom.
func (r Rect) Inset(x, y float32) Rect { return Rect{r.X + x, r.Y + y, r.W - 2*x, r.H - 2*y} }

// Centered is a w by h area in the middle of r.
func (r Rect) Centered(w, h float32) Rect { return r.Inset((r.W-w)/2, (r.H-h)/2) }

// Intersect is the part that r and s share.
func (r Rect) Intersect(s Rect) Rect {
	x, y := max(r.X, s.X), max(r.Y, s.Y)
	return Rect{x, y, max(min(r.X+r.W, s.X+s.W)-x, 0), max(min(r.Y+r.H, s.Y+s.H)-y, 0)}
}

// CutTop takes a strip off the top of r and returns it.
func (r *Rect) CutTop(h float32) Rect {
	r.Y, r.H = r.Y+h, r.H-h
	return Rect{r.X, r.Y - h, r.W, h}
}

// CutBottom takes a strip off the bottom of r and returns it.
func (r *Rect) CutBottom(h float32) Rect {
	r.H -= h
	return Rect{r.X, r.Y + r.H, r.W, h}
}

// CutLeft takes a strip off the left of r and returns it.
func (r *Rect) CutLeft(w float32) Rect {
	r.X, r.W = r.X+w, r.W-w
	return Rect{r.X - w, r.Y, w, r.H}
}

// CutRight takes a strip off the right of r and returns it.
func (r *Rect) CutRight(w float32) Rect {
	r.W -= w
	return Rect{r.X + r.W, r.Y, w, r.H}
}

// Row cuts a strip off the top of r, and a gap after it.
func (r *Rect) Row(h float32) Rect {
	row := r.CutTop(h)
	r.CutTop(Gap)
	return row
}
