package bits

import (
	"math/rand/v2"
	"testing"
)

func TestWhatIsWrittenIsRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var w, copied Writer
		values := make([]uint64, 1+rng.IntN(40))
		for i := range values {
			values[i] = rng.Uint64() >> rng.IntN(65)
			before := w.Len()
			w.Uint(values[i], uint(i%9))
			if got, want := w.Len()-before, UintLen(values[i], uint(i%9)); got != want {
				t.Fatalf("%d took %d bits, UintLen says %d", values[i], got, want)
			}
			w.Int(int64(values[i]), 0)
			w.Low(values[i], uint(i+25))
			keep := w.Len()
			w.Write(rng.Uint64(), 64)
			w.Truncate(keep)
		}
		cut := rng.IntN(w.Len())
		copied.Copy(&w, 0, cut)
		copied.Copy(&w, cut, w.Len()-cut)
		var r Reader
		r.Reset(copied.AppendTo(nil))
		for i, v := range values {
			if r.Uint(uint(i%9)) != v || r.Int(0) != int64(v) || r.Read(uint(i+25)) != v&(1<<(i+25)-1) {
				t.Fatalf("value %d (%d) came back changed", i, v)
			}
		}
		if r.Failed() || r.Left() > 7 {
			t.Fatalf("failed %v with %d bits left", r.Failed(), r.Left())
		}
	}
}

func TestReadingPastTheEndFails(t *testing.T) {
	var r Reader
	r.Reset([]byte{0, 0})
	if r.Uint(0) != 0 || !r.Failed() {
		t.Fatal("an endless run of zeros was accepted")
	}
}

func TestExpandCrossesTheWrap(t *testing.T) {
	for _, v := range []int64{65530, 65536, 65541, 1 << 40} {
		for _, off := range []int64{-32767, -1, 0, 1, 32768} {
			if got := Expand(uint64(v)&0xffff, 16, v+off); got != v {
				t.Errorf("near %d: got %d, want %d", v+off, got, v)
			}
		}
	}
}

func TestPiecesAreWrittenAsWriteWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got, want Writer
	for range 500 {
		pieces := make([]Piece, random.IntN(9))
		for i := range pieces {
			n := random.UintN(MaxPieceBits + 1)
			v := random.Uint64() & (1<<n - 1)
			pieces[i] = NewPiece(v, n)
			want.Write(v, n)
		}
		got.WritePieces(pieces)
		got.Bool(true)
		want.Bool(true)
	}
	if got.Len() != want.Len() || string(got.AppendTo(nil)) != string(want.AppendTo(nil)) {
		t.Error("the bits differ")
	}
}
