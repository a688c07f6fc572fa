package record

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A save is one room's match, and what its outboxes hold. Every later release must open it.
//
//	signature  12 bytes
//	version    2 bytes, little-endian
//	payload    DEFLATE
//	sum        4 bytes: CRC-32C of all the above
//
// One function both writes and reads the payload, so saveCoder.save is its definition. It starts with a descriptor
// of the game, by which it is read. Any change to it needs a new SaveVersion, and a sample of its own.

// SaveVersion is the format that this build writes.
const SaveVersion = 1

const (
	saveSignature = "\x89HCSAVE\r\n\x1a\n\x00"
	saveHeadBytes = len(saveSignature) + 2
	// MaxSaveBytes bounds a save's payload, and the memory that it takes once it is read.
	MaxSaveBytes = 1 << 30
)

// The errors of a save that cannot be restored.
var (
	ErrDamagedSave = errors.New("it is damaged")
	ErrForeignSave = errors.New("it is not for this server")
)

var errSaveTooLarge = fmt.Errorf("the match is over %d MB, and too large to save", MaxSaveBytes>>20)

// A Save is what is kept of one room.
type Save struct {
	// Match is nil if it is over, and only items are left.
	Match *SavedMatch
	Items []Item
}

// An Item is one thing that the rules have put in an outbox. It never changes.
type Item struct {
	Outbox     int
	Key, Match string
	Tick       int64
	Row        []int64
}

// A SavedMatch is a match that goes on.
type SavedMatch struct {
	ID string
	// Counts says how many items have been put in each outbox.
	Counts []int64
	World  sim.Saved
	// Guests has one for each of the world's seats but the bots', in order.
	Guests []Guest
	// Requests have been accepted and not yet run. Only their Who, Request and Row are kept.
	Requests []sim.Happening
}

// A Guest is what lets a player back to their seat.
type Guest struct {
	// Key recognises the seat's secret, and admits nobody.
	Key [32]byte
	// Local says that the client was in the server's process.
	Local bool
	// Leaving is why the player was about to leave, or zero.
	Leaving admit.Ending
	// Received is how far into the client's stream of requests the save has them.
	Received int64
}

// SaveTypes returns the part of a game that a save describes. Its Messages are the outboxes.
func SaveTypes(g *schema.Game, outboxes []*schema.Layout) *schema.Game {
	return &schema.Game{Name: g.Name, Version: g.Version, Input: g.Input, Kinds: g.Kinds, Effects: g.Effects,
		Requests: g.Requests, Messages: outboxes, JoinData: g.JoinData}
}

// A saveWriter is the memory that encoding needs, which rooms share.
type saveWriter struct {
	payload []byte
	deflate *flate.Writer
}

var saveWriters = sync.Pool{New: func() any {
	deflate, _ := flate.NewWriter(nil, flate.BestSpeed) // only a wrong level fails
	return &saveWriter{deflate: deflate}
}}

// Append appends the save's file, given the game's SaveTypes.
func (s *Save) Append(file []byte, types *schema.Game) ([]byte, error) {
	w, _ := saveWriters.Get().(*saveWriter)
	defer saveWriters.Put(w)
	payload := stored.Writer(w.payload[:0])
	(&saveCoder{Coder: &payload, types: types}).save(s)
	w.payload = payload.Data()
	if payload.Failed() || len(w.payload) > MaxSaveBytes {
		return file, errSaveTooLarge
	}
	out := bytes.NewBuffer(binary.LittleEndian.AppendUint16(append(file, saveSignature...), SaveVersion))
	w.deflate.Reset(out)
	_, err := w.deflate.Write(w.payload)
	err = errors.Join(err, w.deflate.Close())
	return binary.LittleEndian.AppendUint32(out.Bytes(), saveSum(out.Bytes()[len(file):])), err
}

func saveSum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// readSave returns a save in its own terms, and those.
func readSave(file []byte) (*Save, *schema.Game, error) {
	if !bytes.HasPrefix(file, []byte(saveSignature)) && !bytes.HasPrefix([]byte(saveSignature), file) {
		return nil, nil, fmt.Errorf("%w: it is not a Hindcast save", ErrForeignSave)
	}
	if len(file) < saveHeadBytes+4 {
		return nil, nil, fmt.Errorf("%w: it is empty or cut short", ErrDamagedSave)
	}
	if version := binary.LittleEndian.Uint16(file[len(saveSignature):]); version != SaveVersion {
		return nil, nil, fmt.Errorf("%w: it has format %d, and this build reads format %d", ErrForeignSave, version, SaveVersion)
	}
	body, sum := file[:len(file)-4], file[len(file)-4:]
	if saveSum(body) != binary.LittleEndian.Uint32(sum) {
		return nil, nil, fmt.Errorf("%w: its checksum is wrong", ErrDamagedSave)
	}
	payload, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(body[saveHeadBytes:])), MaxSaveBytes))
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrDamagedSave, err)
	}
	return readPayload(payload)
}

func readPayload(payload []byte) (*Save, *schema.Game, error) {
	reader, s := stored.Reader(payload), new(Save)
	c := saveCoder{Coder: &reader, types: new(schema.Game)}
	c.save(s)
	if c.Failed() || len(c.Data()) > 0 {
		return nil, nil, fmt.Errorf("%w: its contents make no sense", ErrDamagedSave)
	}
	return s, c.types, nil
}

// A saveCoder writes or reads a save's payload.
type saveCoder struct {
	*stored.Coder
	types *schema.Game
	cost  int64
}

// Bounds of the format. They are its own, so that no change to a limit of the library's alters it.
const (
	savedEdition  = 3 // of the descriptor
	savedSeats    = 1 << 16
	savedThings   = 1 << 24 // of any other sort
	savedMostTick = 1 << 60
)

// spend counts memory toward the save's own bound, which is larger than one structure's.
func (c *saveCoder) spend(bytes int) bool {
	c.cost += int64(c.TakeCost()) + int64(bytes)
	return c.Require(c.cost <= MaxSaveBytes)
}

// savedList codes a slice. Each element takes a byte at least, so a count cannot ask for more than the file has.
func savedList[T any](c *saveCoder, list *[]T, limit int, each func(*T)) {
	n := c.Count(len(*list), limit)
	if !c.Require(!c.Reading() || n <= len(c.Data())) {
		return
	}
	for i := 0; i < n && c.spend(stored.ItemCost); i++ {
		if c.Reading() {
			*list = append(*list, *new(T))
		}
		each(&(*list)[i])
	}
}

func (c *saveCoder) save(s *Save) {
	c.types.Describe(c.Coder, savedEdition)
	if !c.Require(!c.Failed() && (!c.Reading() || c.types.Complete() == nil)) {
		return
	}
	savedList(c, &s.Items, savedThings, func(item *Item) {
		c.typed(&item.Outbox, &item.Row, c.types.Messages)
		c.Text(&item.Key)
		c.Text(&item.Match)
		c.tick(&item.Tick)
	})
	goesOn := s.Match != nil
	c.Flags(&goesOn)
	if goesOn && c.Reading() {
		s.Match = new(SavedMatch)
	}
	if goesOn {
		c.match(s.Match)
	}
}

func (c *saveCoder) tick(p *int64) {
	stored.Near(c.Coder, p, 0)
	c.Require(-savedMostTick < *p && *p < savedMostTick)
}

// typed codes which of some layouts a row has, and the row.
func (c *saveCoder) typed(index *int, row *[]int64, layouts []*schema.Layout) {
	stored.UpTo(c.Coder, index, len(layouts)-1)
	if !c.Failed() {
		c.row(row, layouts[*index])
	}
}

// row codes a row that has no lists.
func (c *saveCoder) row(p *[]int64, l *schema.Layout) {
	if !c.Require(len(l.Lists) == 0) || !c.spend(8*l.Width()) {
		return
	}
	if c.Reading() {
		*p = make([]int64, l.Width())
	}
	for i := range *p {
		stored.Near(c.Coder, &(*p)[i], 0)
	}
}

func (c *saveCoder) match(m *SavedMatch) {
	c.Text(&m.ID)
	savedList(c, &m.Counts, len(c.types.Messages), func(n *int64) { c.tick(n) })
	c.world(&m.World)
	savedList(c, &m.Guests, savedSeats, func(g *Guest) {
		c.Bytes(g.Key[:])
		c.Flags(&g.Local)
		stored.Number(c.Coder, &g.Leaving.Reason)
		c.Text(&g.Leaving.Detail)
		c.tick(&g.Received)
	})
	savedList(c, &m.Requests, savedThings, func(h *sim.Happening) {
		stored.Number(c.Coder, &h.Who)
		c.typed(&h.Request, &h.Row, c.types.Requests)
	})
}

func (c *saveCoder) world(w *sim.Saved) {
	stored.Number(c.Coder, &w.Rate)
	c.tick(&w.First)
	c.tick(&w.Now)
	c.Flags(&w.Ended)
	c.Text(&w.EndReason)
	stored.Number(c.Coder, &w.LastID)
	stored.Number(c.Coder, &w.LastPlayer)
	stored.Number(c.Coder, &w.LastTransfer)
	if c.Reading() {
		w.Kinds = make([]sim.SavedKind, len(c.types.Kinds))
		w.Pages = map[int64]*schema.Page{}
	}
	for i, k := range c.types.Kinds {
		c.kind(w, &w.Kinds[i], k.Layout)
	}
	savedList(c, &w.Flights, savedThings, func(f *sim.SavedFlight) {
		stored.Number(c.Coder, &f.ID)
		stored.Near(c.Coder, &f.Root, f.ID)
		c.tick(&f.Shift)
		c.tick(&f.Fired)
		c.Flags(&f.PastImpact, &f.Impacted)
	})
	effects := effectLayouts(c.types)
	savedList(c, &w.Effects, savedThings, func(p *state.Pending) {
		stored.Number(c.Coder, &p.Key)
		for _, id := range [...]*state.ID{&p.Target, &p.Veil[0], &p.Veil[1], &p.Root} {
			stored.Number(c.Coder, id)
		}
		c.tick(&p.Due)
		c.tick(&p.Found)
		c.typed(&p.Type, &p.Row, effects)
	})
	savedList(c, &w.Seats, savedSeats, c.seat)
}

func effectLayouts(g *schema.Game) (all []*schema.Layout) {
	for _, t := range g.Effects {
		all = append(all, t.Layout)
	}
	return all
}

func (c *saveCoder) kind(w *sim.Saved, k *sim.SavedKind, l *schema.Layout) {
	var last state.ID
	at := 0
	savedList(c, &k.Entities, savedThings, func(e *sim.SavedEntity) {
		stored.Near(c.Coder, &e.ID, last)
		last = e.ID
		stored.Number(c.Coder, &e.Shooter)
		stored.Number(c.Coder, &e.Owner)
		stored.Number(c.Coder, &e.Group)
		stored.Number(c.Coder, &e.Origin)
		stored.Near(c.Coder, &e.Spawned, w.Now)
		stored.Near(c.Coder, &e.Born, e.Spawned)
		stored.Number(c.Coder, &e.Press)
		if !c.spend(8 * l.Width()) {
			return
		}
		if c.Reading() {
			k.Rows = append(k.Rows, make([]int64, l.Width())...)
		}
		c.entityRow(w, k.Rows[at:][:l.Width()], l)
		at += l.Width()
	})
}

func (c *saveCoder) entityRow(w *sim.Saved, row []int64, l *schema.Layout) {
	for i := range row {
		list := l.Columns[i].List
		if list == nil {
			stored.Near(c.Coder, &row[i], 0)
		} else if page := c.page(w.Pages[row[i]], list); c.Reading() && page != nil {
			row[i] = page.Handle
			w.Pages[page.Handle] = page
		}
	}
}

// page codes a list as its length and then its elements, each with its own lists after its columns.
func (c *saveCoder) page(p *schema.Page, l *schema.List) *schema.Page {
	n := c.Count(p.Len(), l.Max)
	if n == 0 || !c.Require(int64(n)*int64(l.Width()) <= savedThings) || !c.spend(stored.ItemCost+8*n*max(l.Width(), 1)) {
		return nil
	}
	var values []int64
	var nested []*schema.Page
	if c.Reading() {
		values = make([]int64, n*l.Width())
	} else {
		values = p.Values
	}
	for i := 0; i < n && !c.Failed(); i++ {
		for j := range l.Element.Width() {
			stored.Near(c.Coder, &values[i*l.Width()+j], 0)
		}
		for j, inner := range l.Nested {
			if page := c.page(p.NestedIn(l, i, j), inner); c.Reading() {
				nested = append(nested, page)
			}
		}
	}
	if !c.Reading() || c.Failed() {
		return p
	}
	return schema.NewPage(l, n, values, nested)
}

func (c *saveCoder) seat(s *sim.SavedSeat) {
	stored.Number(c.Coder, &s.ID)
	stored.Number(c.Coder, &s.Viewed)
	c.Text(&s.Name)
	c.Text(&s.Identity)
	c.Text(&s.KickReason)
	stored.Number(c.Coder, &s.Presence)
	driven := len(s.Held) > 0
	c.Flags(&s.Private, &s.Kicked, &driven)
	savedList(c, &s.JoinData, savedThings, func(g *state.Given) {
		stored.Number(c.Coder, &g.By)
		c.typed(&g.Type, &g.Row, c.types.JoinData)
	})
	savedList(c, &s.Groups, savedThings, func(g *state.Group) { stored.Number(c.Coder, g) })
	stored.Number(c.Coder, &s.Watch)
	savedList(c, &s.Centres, savedThings, func(id *state.ID) { stored.Number(c.Coder, id) })
	c.tick(&s.Press)
	if driven {
		c.row(&s.Held, c.types.Input)
	}
}
