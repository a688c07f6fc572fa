package record_test

import (
	"io"
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/testkit/forge"
	"github.com/hindcast/hindcast/internal/view"
)

// FuzzKillcam gives a client what a lying server may send as a killcam.
func FuzzKillcam(f *testing.F) {
	clip := fileOf(film(f, 0, "rtt=60ms", 0).clips[0])
	data := must(io.ReadAll(io.NewSectionReader(record.SourceOf(clip), 0, 1<<30)))
	parts := forge.Split(data, 3)
	draw := func(data []byte) (drawn int) {
		file := record.OpenClip(clip.Game, data)
		screen := record.NewScreen(file, clip.Game)
		var frame view.Frame
		for who := range state.Player(3) {
			for tick := file.Settings.First; tick < min(file.Last, file.Settings.First+200); tick += 17 {
				if screen.Draw(&frame, clock.At(tick)+clock.One/2, who) == nil {
					drawn++
				}
			}
		}
		return drawn
	}
	if draw(parts.With(0, nil)) < 20 {
		f.Fatal("the seed is not drawn")
	}
	for i, block := range parts.Blocks {
		f.Add(byte(i), block)
	}
	f.Fuzz(func(t *testing.T, index byte, block []byte) {
		forge.Bounded(t, func() { draw(parts.With(int(index), block)) })
	})
}
