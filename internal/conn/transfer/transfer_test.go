package transfer

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/schema"
)

// The types of the tests' game.
const (
	large = iota
	small
	downOnly
)

func newTestEnd(t testing.TB, server bool) *End {
	type header struct{ N uint8 }
	layout, err := schema.Parse(reflect.TypeFor[header](), schema.Value, schema.Special{})
	if err != nil {
		t.Fatal(err)
	}
	return NewEnd([]schema.TransferType{{Layout: layout, MaxBytes: MaxBytes, Uploads: true},
		{Layout: layout, MaxBytes: 10, Uploads: true}, {Layout: layout, MaxBytes: 10}}, server, new(channel.Sender))
}

func offerOf(size uint64, transferType byte) []byte {
	return append(binary.AppendUvarint([]byte{tagOffer, 1}, size), transferType, 0)
}

func pieceOf(size int) []byte { return append([]byte{tagPiece}, make([]byte, size)...) }

// malformed lists runs of a client's messages in which only the last is wrong. The server is sending
// transfer 2, and 4 waits behind it.
var malformed = map[string][][]byte{
	"an unknown tag":               {{99}},
	"an offer cut short":           {{tagOffer, 1, 5}},
	"an offer with no header":      {{tagOffer, 1, 5, small}},
	"an unknown type":              {offerOf(1, 3)},
	"a type with no handler":       {offerOf(1, downOnly)},
	"more than the type's limit":   {offerOf(11, small)},
	"a size that overflows":        {offerOf(1<<63, large)},
	"an offer inside another":      {offerOf(5, small), offerOf(5, small)},
	"too many offers":              slices.Repeat([][]byte{offerOf(0, small)}, maxOffered+1),
	"too many bytes offered":       {offerOf(1, small), pieceOf(1), offerOf(MaxBytes, large)},
	"a piece of nothing":           {pieceOf(1)},
	"an empty piece":               {offerOf(5, small), pieceOf(0)},
	"a piece past the end":         {offerOf(5, small), pieceOf(3), pieceOf(3)},
	"a piece after an abort":       {offerOf(5, small), {tagAbort}, pieceOf(1)},
	"an abort of nothing":          {{tagAbort}},
	"a verdict with no id":         {{tagCancelled}},
	"a verdict on nothing":         {{tagCancelled, 6}},
	"a verdict before the offer":   {{tagCancelled, 4}},
	"done before all was sent":     {{tagDone, 2}},
	"two verdicts":                 {{tagCancelled, 2}, {tagCancelled, 2}},
	"an answer to no restart":      {{tagRestarted, 0}},
	"a restart with trailing data": {{tagRestart, 0, 0}},
}

var sharedData = make([]byte, 1<<20)

func newBusyEnd(t testing.TB, server bool) *End {
	e := newTestEnd(t, server)
	for _, id := range []uint64{2, 4} {
		e.Send(id, large, e.types[large].Layout.Zero(), sharedData)
	}
	e.Feed(time.Unix(1, 0), new(link.Path), 10_000)
	return e
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	for name, messages := range malformed {
		e := newBusyEnd(t, true)
		for i, message := range messages {
			if got, want := e.Handle(message), i < len(messages)-1; got != want {
				t.Errorf("%s: message %d was taken: %v, want %v", name, i, got, want)
			}
		}
	}
}

func TestAPeerThatAcknowledgesNothingCannotPileUpAnswers(t *testing.T) {
	e := newTestEnd(t, true)
	for e.Handle([]byte{tagRestart, 0}) {
		if e.stream.Backlog() > 2*maxChannelBytes {
			t.Fatalf("%d bytes of answers are waiting", e.stream.Backlog())
		}
	}
}

func TestARestartedClientWaitsForTheAnswerToItsOwnRestart(t *testing.T) {
	e := newTestEnd(t, false)
	e.TakeSeat(100, 9)
	for _, message := range [][]byte{pieceOf(3), {tagRestarted, 5}, offerOf(0, small), {tagRestarted, 9}, offerOf(7, small)} {
		if !e.Handle(message) {
			t.Fatalf("%v was refused", message)
		}
	}
	if in := e.Incoming(); len(in) != 1 || in[0].Size != 7 {
		t.Errorf("it has %d transfers, want only the last", len(in))
	}
}

// FuzzHandle checks that no run of messages panics, or makes an end hold over twice what it was sent.
func FuzzHandle(f *testing.F) {
	separator := []byte{0xfe, 0xfe}
	for _, messages := range malformed {
		f.Add(true, bytes.Join(messages, separator))
	}
	f.Add(false, bytes.Join([][]byte{offerOf(MaxBytes, large), pieceOf(100), pieceOf(150)}, separator))
	f.Fuzz(func(t *testing.T, server bool, data []byte) {
		e := newBusyEnd(t, server)
		for message := range bytes.SplitSeq(data, separator) {
			if len(message) == 0 {
				e.Feed(e.pace.filled.Add(time.Second), e.pace.path, 1<<20)
				e.Sweep()
			} else if !e.Handle(message) {
				break
			}
		}
		held := 0
		for _, in := range e.Incoming() {
			held += cap(in.Data)
		}
		if held > 2*len(data) {
			t.Errorf("%d bytes made it hold %d", len(data), held)
		}
	})
}
