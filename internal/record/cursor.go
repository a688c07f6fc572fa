package record

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
)

// A cursor keeps its latest frames within the first two bounds. A screen needs a few at once, so of large
// frames it keeps that few within the last bound, and always the last two.
const (
	keptFrames = 1024
	keptBytes  = 32 << 20
	fewFrames  = 32
	fewBytes   = 256 << 20
)

// A Cursor reads frames. It is quickest going forward, or a little way back.
type Cursor struct {
	file     *File
	block    *blockReader
	coder    stored.Coder
	offset   int64 // of the block being read
	next     int64 // the offset of the block after it
	left     int   // frames in the block
	last     *Frame
	kept     []*Frame // consecutive, up to last
	cost     int
	holdings []holding
}

// Cursor returns a new cursor.
func (f *File) Cursor() *Cursor { return &Cursor{file: f, block: new(blockReader)} }

// Frame returns the frame of a tick, or the nearest that there is. Frames never change.
func (c *Cursor) Frame(tick int64) (*Frame, error) {
	f := c.file
	if f.broken != nil {
		return nil, f.broken
	}
	tick = min(max(tick, f.Settings.First), f.Last)
	if len(c.kept) > 0 && tick >= c.kept[0].Tick && tick <= c.last.Tick {
		return c.kept[tick-c.kept[0].Tick], nil
	}
	i, exact := slices.BinarySearchFunc(f.keys, tick, func(k key, tick int64) int { return cmp.Compare(k.tick, tick) })
	if !exact {
		i--
	}
	// Reading on across one keyframe keeps the frames before it, which are likely to be wanted too.
	if len(c.kept) == 0 || tick < c.last.Tick || c.last.Tick < f.keys[max(i-1, 0)].tick {
		*c = Cursor{file: f, block: c.block, next: f.keys[i].offset, last: &Frame{Tick: f.keys[i].tick - 1},
			holdings: make([]holding, len(f.Game.Kinds))}
	}
	for c.last.Tick < tick {
		if err := c.advance(); err != nil {
			c.kept = nil
			return nil, err
		}
		c.keep(tick - c.last.Tick)
	}
	return c.last, nil
}

// keep keeps the last frame, unless it would be dropped within so many more. The next can then be made in its
// memory, so that a seek does not copy what is at rest.
func (c *Cursor) keep(more int64) {
	if more > fewFrames && (more > keptFrames || int64(c.last.cost)*more > keptBytes) {
		c.kept = nil
		c.cost = 0
		return
	}
	for i := range c.holdings {
		c.holdings[i].private = false
	}
	c.kept = append(c.kept, c.last)
	c.cost += c.last.cost
	for len(c.kept) > 2 && (len(c.kept) > keptFrames || c.cost > keptBytes && len(c.kept) > fewFrames || c.cost > fewBytes) {
		c.cost -= c.kept[0].cost
		c.kept[0], c.kept = nil, c.kept[1:]
	}
}

func (c *Cursor) advance() error {
	last, f := c.last, &Frame{Tick: c.last.Tick + 1}
	if c.left == 0 {
		if err := c.load(f.Tick); err != nil {
			return err
		}
		if c.block.typ == keyBlock {
			last = &nothing
		}
	}
	f.code(coder{Coder: &c.coder, version: c.file.version, clip: c.file.clip, holdings: c.holdings}, c.file.Game, last)
	c.left--
	if c.coder.Failed() || c.left == 0 && len(c.coder.Data()) > 0 {
		return damaged(c.offset, "cannot be read")
	}
	c.last = f
	return nil
}

func (c *Cursor) load(tick int64) error {
	c.offset = c.next
	err := c.block.read(c.file, c.offset)
	if errors.Is(err, errCut) || err == nil && (c.block.first != tick || c.block.ticks == 0) {
		return damaged(c.offset, "has changed since the file was opened")
	} else if err != nil {
		return err
	}
	c.next, c.left = c.offset+headBytes+int64(c.block.size), int(c.block.ticks)
	c.coder, err = c.block.inflate(c.offset)
	return err
}
