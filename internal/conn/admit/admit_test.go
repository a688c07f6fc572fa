package admit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDifference(t *testing.T) {
	server := Game{Name: "duel", Version: "1"}
	for i := range 12 {
		server.Parts = append(server.Parts, Part{fmt.Sprint("kind ", i), uint64(i)})
	}
	for want, change := range map[string]func(*Game){
		`runs "duel" and the client "golf"`:   func(g *Game) { g.Name = "golf" },
		`version "1" and the client "2"`:      func(g *Game) { g.Version = "2" },
		"differ in kind 5":                    func(g *Game) { g.Parts[5].Hash++ },
		"kind 11: the server has 12":          func(g *Game) { g.Parts = g.Parts[:11] },
		"the server has 12 and the client 13": func(g *Game) { g.Parts = append(g.Parts, Part{Name: "new"}) },
		"another order":                       func(g *Game) { slices.Reverse(g.Parts) },
		"and 8 others":                        func(g *Game) { g.Parts = nil },
	} {
		client := server
		client.Parts = slices.Clone(server.Parts)
		change(&client)
		if got := server.Difference(client.Digest()); client.Digest() == server.Digest() || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestInvites(t *testing.T) {
	key := FormatKey([32]byte{1, 255})
	for text, want := range map[string]string{
		" example.org:7777\n":                   "hindcast://example.org:7777",
		"[::1]:1/a#" + key:                      "hindcast://[::1]:1/a#" + key,
		"hindcast://192.0.2.1:1/a%2Fb%20%23":    "hindcast://192.0.2.1:1/a%2Fb%20%23",
		"example.org":                           "no port",
		"example.org:65536":                     "the port must",
		"::1:80":                                "in brackets",
		"a b:80":                                "the host must",
		"https://example.org:1":                 "want host:port",
		"hindcast://a:1#":                       "43 characters",
		"hindcast://a:1#" + key[:42]:            "43 characters",
		"a:1/%0a":                               "control character",
		"a:1/" + strings.Repeat("r", MaxRoom+1): "the limit is 64",
	} {
		i, err := ParseInvite(text)
		if err == nil && i.String() != want || err != nil && (strings.HasPrefix(want, scheme) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, %v; want %s", text, i, err, want)
		}
	}
}

func TestInboxKeepsALentPacket(t *testing.T) {
	var in Inbox
	in.Push(Packet{Data: []byte("lent")})
	lent, _ := in.Pop()
	for seq := range int64(3 * InboxSize) {
		in.Push(Packet{Seq: seq, Data: []byte("next")})
	}
	if string(lent.Data) != "lent" {
		t.Errorf("the lent packet became %q", lent.Data)
	}
	if p, _ := in.Pop(); p.Seq != 2*InboxSize {
		t.Errorf("the oldest kept is %d", p.Seq)
	}
}

func FuzzInvite(f *testing.F) {
	f.Add("hindcast://[fe80::1%eth0]:1/a%20b#" + FormatKey([32]byte{}))
	f.Fuzz(func(t *testing.T, text string) {
		if i, err := ParseInvite(text); err == nil {
			if again, err := ParseInvite(i.String()); err != nil || again.String() != i.String() {
				t.Fatalf("%q became %q: %v", i, again, err)
			}
		}
	})
}

func FuzzMessages(f *testing.F) {
	f.Add((&Hello{Name: "n", Room: "r", Ticket: "t", Game: Game{Name: "g"}.Digest()}).Append(nil))
	f.Add([]byte("\x03\x04bye\n\xff\u202e"))
	f.Fuzz(func(t *testing.T, b []byte) {
		if h, ok := ParseHello(b); ok {
			if !bytes.Equal(h.Append(nil), b) {
				t.Fatal("the hello changed")
			}
			Game{Parts: []Part{{}}}.Difference(h.Game)
		}
		if e, ok := ParseEnd(b); ok {
			if err := CheckText("detail", e.Detail, MaxDetail); err != nil || e.String() == "" {
				t.Fatal(err)
			}
		}
	})
}
