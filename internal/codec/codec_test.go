package codec

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// roundTrip encodes with one book, checks that another decodes it, and returns the bits taken.
func roundTrip(t testing.TB, sender, receiver *Book, shapes []Shape, shape int, row []int64, ref Ref) int {
	t.Helper()
	const untouched = -77
	var w bits.Writer
	var r bits.Reader
	w.Write(5, 3)
	sender.Encode(&w, shape, row, ref)
	size := w.Len() - 3
	w.Write(0x2b, 6)
	r.Reset(w.AppendTo(nil))
	r.Skip(3)
	got := slices.Repeat([]int64{untouched}, len(row))
	want := slices.Clone(got)
	for _, c := range shapes[shape] {
		want[c.Index] = row[c.Index]
	}
	receiver.Decode(&r, shape, got, ref)
	if !slices.Equal(got, want) || r.Read(6) != 0x2b || r.Failed() {
		t.Fatalf("shape %v, ref %v:\n got %v\nwant %v", shapes[shape], ref, got, want)
	}
	if limit := MaxBits(shapes[shape]); size > limit {
		t.Fatalf("a row took %d bits, and MaxBits is %d", size, limit)
	}
	return size
}

func randomShape(rng *rand.Rand, width int) Shape {
	var s Shape
	places := rng.Perm(width)
	if rng.IntN(2) == 0 {
		slices.Sort(places)
	}
	for _, at := range places {
		if rng.IntN(5) > 0 {
			wrap := []uint8{0, 0, 0, 1, 2, 8, 16, 31, 32, 63, 64}[rng.IntN(11)]
			s = append(s, Column{Index: at, Wrap: wrap, Smooth: rng.IntN(2) == 0, Angle: rng.IntN(4) == 0, Joined: rng.IntN(2) == 0})
		}
	}
	return s
}

// stray returns a row near another, or far from it, more often so the wilder it is.
func stray(rng *rand.Rand, s Shape, from []int64, wild int) []int64 {
	row := slices.Clone(from)
	for _, c := range s {
		v := &row[c.Index]
		switch {
		case rng.IntN(16) < wild:
			*v += []int64{math.MinInt64, math.MaxInt64, rng.Int64(), int64(rng.Uint64()) >> rng.IntN(64)}[rng.IntN(4)]
		case c.Index%3 == 0:
			*v += rng.Int64N(41) - 20
		case c.Index%3 == 1:
			*v += 3
		}
		*v &= 1<<c.width() - 1
	}
	return row
}

func TestAnyRowComesBackWithAnyBook(t *testing.T) {
	books := 0
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 1))
		width := []int{1, 2, 3, 9, 24}[seed%5]
		shapes := []Shape{randomShape(rng, width), {}, randomShape(rng, width)}
		link := newLink(shapes)
		spans := []int{1, 1, 1, 1, 1, 1, 2, 60, 0, -1, 5000, math.MaxInt}
		for range 60 {
			for range 40 {
				shape, wild := rng.IntN(len(shapes)), []int{0, 0, 0, 0, 0, 0, 0, 1, 16}[rng.IntN(9)]
				prev := stray(rng, shapes[shape], make([]int64, width), 8)
				base := stray(rng, shapes[shape], prev, wild)
				ref := Ref{base, prev, spans[rng.IntN(len(spans))], spans[rng.IntN(len(spans))]}
				if rng.IntN(8) == 0 {
					ref.Base = nil
				}
				if rng.IntN(8) == 0 {
					ref.Prev = nil
				}
				link.send(t, shape, stray(rng, shapes[shape], base, wild), ref)
			}
			link.endTick(t, 1)
		}
		books += link.books
	}
	if books < 20 {
		t.Errorf("only %d learned books were tried", books)
	}
}

func TestEveryCodeIsCompleteAndCarriesEveryLength(t *testing.T) {
	prepare()
	var w bits.Writer
	var r bits.Reader
	for code := range codeID(definedCodes) {
		space := 0
		for _, word := range words[code] {
			space += 1 << (maxCodeBits - word.len())
		}
		if space != 1<<maxCodeBits {
			t.Fatalf("code %d fills %d of %d", code, space, 1<<maxCodeBits)
		}
		for shift := range 65 {
			for _, miss := range []int64{math.MinInt64 >> shift, math.MaxInt64 >> shift} {
				w.Reset()
				writeMiss(&w, code, miss)
				r.Reset(w.AppendTo(nil))
				if got, _ := readMiss(&r, code); got != miss {
					t.Fatalf("code %d turned %d into %d", code, miss, got)
				}
			}
		}
	}
}

// If this fails, the two ends of a connection no longer agree across versions or machines.
func TestTheFormatIsFixed(t *testing.T) {
	prepare()
	var w bits.Writer
	for code := range codeID(definedCodes) {
		for shift := range 64 {
			writeMiss(&w, code, -0x5a5a5a5a5a5a5a5a>>shift)
		}
	}
	book, past := NewBook([]Shape{poseShape}), record(runners(4), 40)
	for _, ref := range []Ref{{}, {past[30][0], nil, 9, 0}, {past[38][1], past[37][1], 1, 1}, {past[33][1], past[30][1], 6, 3}} {
		book.Encode(&w, 0, past[39][1], ref)
	}
	turningModel.write(&w)
	if got := crc32.ChecksumIEEE(w.AppendTo(nil)); got != 0xf48774d3 {
		t.Errorf("the checksum is %#x", got)
	}
}

func TestEncodeIsSafeForConcurrentUse(t *testing.T) {
	link, past := trained(t, poseShape, runners(16), 1)
	var results [4]bits.Writer
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { eachRow(past, 1, func(row []int64, ref Ref) { link.current.Encode(&results[i], 0, row, ref) }) })
	}
	group.Wait()
	for i := range results {
		if !bytes.Equal(results[i].AppendTo(nil), results[0].AppendTo(nil)) {
			t.Fatal("the same rows gave different bits")
		}
	}
}

func TestABadBookIsRefusedAndChangesNothing(t *testing.T) {
	link, _ := trained(t, poseShape, runners(16), 1)
	good := link.current.AppendTo(nil)
	bad := [][]byte{append(slices.Clone(good), 0), make([]byte, MaxBookBytes+1)}
	for n := range good {
		bad = append(bad, good[:n])
	}
	for _, data := range bad {
		if link.current.Parse(data) == nil || !bytes.Equal(link.current.AppendTo(nil), good) {
			t.Fatalf("%d bytes in place of %d were accepted, or changed the book", len(data), len(good))
		}
	}
	if NewBook(nil).Parse(good) == nil {
		t.Error("a book for other shapes was accepted")
	}
	if err := link.current.Parse(NewBook(link.shapes).AppendTo(nil)); err != nil || link.current.plans[classMotion].size != 0 {
		t.Errorf("the built-in book did not replace the learned one: %v", err)
	}
}

// Whatever book is accepted must decode any bits without a panic, and carry the row they give.
func FuzzBookAndRow(f *testing.F) {
	link, past := trained(f, playerShape, withIdleFields(runners(16)), 1)
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		book, row := link.current.AppendTo(nil), make([]byte, rng.IntN(80))
		book[rng.IntN(len(book))] ^= 1 << rng.IntN(8)
		for i := range row {
			row[i] = byte(rng.Uint32() | rng.Uint32())
		}
		f.Add(book, row, 1)
	}
	f.Fuzz(func(t *testing.T, data, encoded []byte, age int) {
		book := NewBook(link.shapes)
		_ = book.Parse(data) // a refused one leaves the built-in codes to try
		for _, ref := range []Ref{{}, {Base: past[9][0], Age: age}, {past[9][0], past[8][0], age, 1}} {
			var r bits.Reader
			r.Reset(encoded)
			row := make([]int64, len(playerShape))
			book.Decode(&r, 0, row, ref)
			roundTrip(t, book, book, link.shapes, 0, row, ref)
		}
	})
}

func BenchmarkRow(b *testing.B) {
	for _, c := range []struct {
		name  string
		shape Shape
		world world
	}{{"5 columns", poseShape, runners(64)}, {"35 columns", playerShape, withIdleFields(runners(64))}} {
		link, past := trained(b, c.shape, c.world, 1)
		past = past[len(past)-34:]
		var w bits.Writer
		var r bits.Reader
		eachRow(past, 1, func(row []int64, ref Ref) { link.current.Encode(&w, 0, row, ref) })
		data, into := w.AppendTo(nil), make([]int64, len(c.shape))
		run := func(name string, do func([]int64, Ref)) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					w.Reset()
					r.Reset(data)
					eachRow(past, 1, do)
					link.trainer.pools[0].endTick(1)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*32*64), "ns/row")
			})
		}
		run("encode", func(row []int64, ref Ref) { link.current.Encode(&w, 0, row, ref) })
		run("decode", func(_ []int64, ref Ref) { link.current.Decode(&r, 0, into, ref) })
		run("observe", func(row []int64, ref Ref) { observe(link.trainer, 0, row, ref) })
	}
}
