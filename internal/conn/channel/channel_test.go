package channel_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// carry moves one packet's chunks, and returns the messages that they complete.
func carry(from *channel.Sender, to *channel.Receiver, seq int64, lost bool) (messages [][]byte, ok bool) {
	var w bits.Writer
	var r bits.Reader
	if from.Write(&w, seq, 4000); lost {
		return nil, true
	}
	r.Reset(w.AppendTo(nil))
	to.Read(&r)
	for m, ok := to.Next(&r); ok; m, ok = to.Next(&r) {
		messages = append(messages, slices.Clone(m))
	}
	return messages, !r.Failed()
}

func TestMessagesArriveOnceAndInOrderWhileChunkNumbersWrap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var from channel.Sender
	var to channel.Receiver
	var sent, got [][]byte
	var fates []link.Fate
	for seq := int64(1); seq < 4000 || len(got) < len(sent) && seq < 20_000; seq++ {
		m := bytes.Repeat([]byte{byte(seq)}, 1+r.IntN(1<<r.IntN(12)))
		if seq < 4000 {
			if _, err := from.Send(m); err == nil {
				sent = append(sent, m)
			}
		}
		fate := [...]link.Fate{link.Taken, link.Taken, link.Missed, link.Unknown}[r.IntN(4)]
		messages, ok := carry(&from, &to, seq, fate == link.Missed)
		if !ok {
			t.Fatalf("packet %d was refused", seq)
		}
		if got, fates = append(got, messages...), append(fates, fate); seq > 20 {
			from.Settle(seq-20, fates[seq-21])
		}
	}
	if len(sent) < 2000 || !slices.EqualFunc(got, sent, bytes.Equal) {
		t.Errorf("%d messages were sent, and the %d that arrived differ", len(sent), len(got))
	}
}

func TestAFullQueueRefusesAMessageWhole(t *testing.T) {
	var s channel.Sender
	for range channel.MaxChunks - 1 {
		if _, err := s.Send([]byte{1}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.Send(make([]byte, 129)); !errors.Is(err, channel.ErrFull) {
		t.Errorf("two chunks with room for one gave %v", err)
	}
	if _, err := s.Send(make([]byte, 128)); err != nil {
		t.Errorf("the last chunk gave %v", err)
	}
}

func TestAMessageOverTheLimitIsMalformed(t *testing.T) {
	for size, want := range map[int]bool{channel.MaxMessageBytes: true, channel.MaxMessageBytes + 1: false} {
		var from channel.Sender
		var to channel.Receiver
		if _, err := from.Send(make([]byte, size)); err != nil {
			t.Fatal(err)
		}
		var messages [][]byte
		ok := true
		for seq := int64(1); ok && len(messages) == 0; seq++ {
			messages, ok = carry(&from, &to, seq, false)
			from.Settle(seq, link.Taken)
		}
		if ok != want {
			t.Errorf("a message of %d bytes was taken: %t", size, ok)
		}
	}
}
