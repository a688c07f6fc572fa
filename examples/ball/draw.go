package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A metre is two columns or one row, so the pitch fits a terminal of 80 by 24.
const columns, rows = 4*halfLength + 8, 2*halfWidth + 1

var teamColours = [2]int{196, 27} // red and blue, of the 256 terminal colours

// draw returns the text that repaints the terminal with a frame.
func draw(c *hindcast.Client, v *hindcast.View) string {
	var cells [rows][columns / 2]string
	for row := range cells {
		for column := range cells[row] {
			cells[row][column] = ground(float64(column)+0.5-columns/4, float64(row)-halfWidth)
		}
	}
	put := func(at geom.Vec2, cell string) {
		row := geom.Clamp(math.Round(at.Y+halfWidth), 0, rows-1)
		cells[int(row)][int(geom.Clamp(at.X+columns/4, 0, columns/2-1))] = cell
	}
	for id, p := range players.All(v) {
		text := "  "
		if players.Owner(v, id) == v.Me() {
			text = "ME"
		}
		put(p.Body.Pos, paint(teamColours[p.Team], text))
	}
	for _, b := range balls.All(v) {
		put(b.Body.Pos, paint(16, "()"))
	}

	var screen strings.Builder
	goals := score.Get(v).Goals
	fmt.Fprintf(&screen, "\x1b[H%s %d : %d %s\x1b[0m  %v, ping %d ms\x1b[K\r\n", paint(teamColours[0], " Red"),
		goals[0], goals[1], paint(teamColours[1], "Blue "), c.State(), c.Stats().RoundTrip.Milliseconds())
	for _, row := range cells {
		screen.WriteString(strings.Join(row[:], "") + "\x1b[0m\r\n")
	}
	return screen.String() + "w a s d run (q e z c diagonally), x stops, space kicks, Ctrl-C quits\x1b[J"
}

// ground is the empty cell at a place.
func ground(x, y float64) string {
	switch {
	case math.Abs(x) > halfLength && math.Abs(y) < halfGoal:
		return paint(240, "##")
	case math.Abs(x) > halfLength || math.Abs(x)+math.Abs(y) > halfLength+halfWidth-2:
		return "\x1b[0m  "
	case int(x+halfLength)/3%2 == 0:
		return paint(22, "  ")
	}
	return paint(28, "  ")
}

// paint returns white text on a colour.
func paint(colour int, text string) string { return fmt.Sprintf("\x1b[97;48;5;%dm%s", colour, text) }
