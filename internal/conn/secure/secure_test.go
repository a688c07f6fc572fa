package secure

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// connect makes the same sessions every time. Before the real reply it tries every altered one
// that forge lists.
func connect(t testing.TB, audit *Audit, forge ...int) (client, server *Session) {
	random := rand.NewChaCha8([32]byte{})
	key, _ := GenerateKey(random)
	i, _ := NewInitiator(random)
	server, reply, err := Respond(i.Init, key, 7, random, audit)
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := i.ParseAnswer(reply)
	for _, at := range forge {
		forged := slices.Clone(body)
		forged[at] ^= 1
		if _, _, ok := i.Finish(forged, audit); ok {
			t.Fatalf("accepted a reply altered at %d", at)
		}
	}
	client, public, ok := i.Finish(body, audit)
	if !ok || public != key.Public() {
		t.Fatal("the real reply failed")
	}
	if _, _, ok := i.Finish(body, audit); ok {
		t.Fatal("one reply made two sessions")
	}
	return client, server
}

func TestForgedRepliesSpoilNothing(t *testing.T) { connect(t, nil, 0, 40, 79, 81, 99) }

func TestWeakEphemeralIsRefused(t *testing.T) {
	key, _ := GenerateKey(nil)
	if _, _, err := Respond(Init{}, key, 1, Random(nil), nil); err == nil {
		t.Fatal("accepted a point of low order")
	}
}

func TestEveryBitIsAuthenticated(t *testing.T) {
	client, server := connect(t, nil)
	for _, lane := range []Lane{Match, Control} {
		packet := client.Seal(nil, lane, []byte("payload"))
		for bit := range 8 * len(packet) {
			altered := slices.Clone(packet)
			altered[bit/8] ^= 1 << (bit % 8)
			_, whole := server.Open(altered)
			_, cut := server.Open(slices.Clone(packet[:bit/8]))
			if whole || cut {
				t.Fatalf("lane %d: accepted a change at bit %d", lane, bit)
			}
		}
		if _, ok := client.Open(slices.Clone(packet)); ok {
			t.Fatal("accepted a reflection")
		}
		if p, ok := server.Open(packet); !ok || p.Counter != 1 || string(p.Payload) != "payload" {
			t.Fatalf("got %+v", p)
		}
	}
}

func TestCounterOutgrowsItsBits(t *testing.T) {
	client, server := connect(t, nil)
	for _, n := range []uint64{15000, 1<<14 + 1, 1<<14 - 1, 1<<22 - 64, 1<<22 + 1, 1 << 22, 1<<22 - 1, 1<<23 - 2048, 1<<23 + 5} {
		server.sent[Match] = n - 1
		if p, ok := client.Open(server.Seal(nil, Match, nil)); !ok || p.Counter != int64(n) {
			t.Fatalf("counter %d: got %+v", n, p)
		}
	}
}

func TestALongPacketFindsTheCounterAfterAVastLoss(t *testing.T) {
	client, server := connect(t, nil)
	server.sent[Match] = 1_000_000 // which is a multiple of 64
	for n := int64(1_000_001); n < 1_000_200; n++ {
		p, ok := client.Open(server.Seal(nil, Match, nil))
		if want := n >= 1_000_064; ok != want || ok && p.Counter != n {
			t.Fatalf("counter %d: got %+v and %t", n, p, ok)
		}
	}
}

func TestWindowMatchesASet(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(1, 2)), map[uint64]bool{0: true}
	var w window
	for range 200_000 {
		n := uint64(max(int(w.newest)+random.IntN(1200)-1150+random.IntN(500)/499*1100, 0))
		if want := !seen[n] && n+windowSize > w.newest; w.fresh(n) != want {
			t.Fatalf("fresh(%d) with newest %d is not %v", n, w.newest, want)
		} else if want {
			w.mark(n)
			seen[n] = true
		}
	}
}

func TestAuditCatchesRepeatedRandomness(t *testing.T) {
	var audit Audit
	for _, reused := range []bool{false, true} {
		client, server := connect(t, &audit)
		for _, lane := range []Lane{Match, Control, Match} {
			client.Seal(nil, lane, nil)
			server.Seal(nil, lane, nil)
		}
		if err := audit.Err(); (err != nil) != reused {
			t.Fatalf("reused %v: %v", reused, err)
		}
	}
}

func TestKeyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.key")
	made, err := LoadOrCreateKey(path)
	loaded, loadErr := LoadOrCreateKey(path)
	if err != nil || loadErr != nil || made.Public() != loaded.Public() {
		t.Fatal("the key did not survive:", err, loadErr)
	}
	if err := made.Save(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("overwriting: %v", err)
	}
	if strings.Contains(fmt.Sprint(made), fmt.Sprintf("%d", made.private.Bytes())) {
		t.Error("printing shows the secret")
	}
	plain := string(made.Marshal())
	for _, marked := range []string{"\ufeff" + plain, "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"} {
		if err := os.WriteFile(path, []byte(marked), 0o600); err != nil {
			t.Fatal(err)
		}
		if key, err := LoadKey(path); err != nil || key.Public() != made.Public() {
			t.Errorf("with a byte-order mark: %v", err)
		}
	}
	for text, want := range map[string]string{"": "not a Hindcast", keyFileMagic + " 2 x": `version "2"`, string(made.Marshal()[:50]): "cut short"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := LoadOrCreateKey(path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("%q: %v, and the file is now %q", text, err, after)
		}
	}
	if runtime.GOOS != "windows" {
		if err := errors.Join(made.Save(path+"2"), os.Chmod(path+"2", 0o644)); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadKey(path + "2"); err == nil || !strings.Contains(err.Error(), "chmod 600") {
			t.Errorf("a public file: %v", err)
		}
	}
}

func FuzzKey(f *testing.F) {
	key, _ := GenerateKey(rand.NewChaCha8([32]byte{}))
	f.Add(key.Marshal())
	f.Fuzz(func(t *testing.T, text []byte) {
		if key, err := ParseKey(text); err == nil && !bytes.Equal(bytes.Fields(key.Marshal())[2], bytes.Fields(text)[2]) {
			t.Fatal("the key changed")
		}
	})
}

func FuzzFraming(f *testing.F) {
	client, server := connect(f, nil)
	first := Init{Version: Version}
	f.Add(first.Append(nil))
	f.Add(first.AppendAnswer(nil, TypeCookie, first.Cookie[:]))
	f.Add(client.Seal(nil, Match, nil))
	f.Add(server.Seal(nil, Control, nil))
	f.Fuzz(func(t *testing.T, b []byte) {
		if m, ok := ParseInit(b); ok && !bytes.HasPrefix(b, m.Append(nil)[:cookieAt+CookieSize]) {
			t.Fatal("the first message changed")
		}
		first.ParseAnswer(b)
		ConnectionID(b)
		for _, s := range []Session{*client, *server} {
			if p, ok := s.Open(slices.Clone(b)); ok && (p.Counter != 1 || len(p.Payload) != 0) {
				t.Fatal("opened what was never sealed")
			}
		}
	})
}

func BenchmarkRespond(b *testing.B) {
	key, _ := GenerateKey(nil)
	i, _ := NewInitiator(Random(nil))
	for b.Loop() {
		if _, _, err := Respond(i.Init, key, 1, Random(nil), nil); err != nil {
			b.Fatal(err)
		}
	}
}
