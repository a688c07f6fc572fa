package gate_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/transport"
)

// section returns the text under a heading of the protocol document.
func section(t *testing.T, heading string) string {
	doc, err := os.ReadFile("../../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(strings.ReplaceAll(string(doc), "\r", ""), "\n"+heading+"\n")
	text, _, _ = strings.Cut(text, "\n#")
	return text
}

// counting yields the bytes that follow its value.
type counting byte

func (c *counting) Read(b []byte) (int, error) {
	for i := range b {
		b[i] = byte(*c)
		*c++
	}
	return len(b), nil
}

func TestGoldenVectors(t *testing.T) {
	var server, client port
	var vectors strings.Builder
	names := []string{"init", "cookie", "init with the cookie", "reply", "password request", "password response", "hello", "welcome", "match up", "match down", "end"}
	link := func(to *port) func(transport.Datagram) {
		return func(d transport.Datagram) {
			fmt.Fprintf(&vectors, "%s\n", names[0])
			for line := range slices.Chunk(d.Data, 48) {
				fmt.Fprintf(&vectors, "  %x\n", line)
			}
			names, to.queue = names[1:], append(to.queue, transport.Datagram{Addr: address("192.0.2.1:1000"), Data: d.Data})
		}
	}
	server.send, client.send = link(&client), link(&server)
	game := admit.Game{Name: "duel", Version: "1", Parts: []admit.Part{{Name: "Player", Hash: 7}}}
	g, err := gate.New(gate.Config{Endpoints: []transport.Endpoint{&server}, Rand: new(counting(0)), Game: game, Password: "pw"})
	if err != nil {
		t.Fatal(err)
	}
	c := dial.New(dial.Config{Endpoint: &client, Rand: new(counting(0x80)), Game: game, Name: "red", Room: "a", Password: "pw"})
	var conn *gate.Conn
	for range 5 {
		c.Update(epoch)
		g.Poll(epoch, func(arrived *gate.Conn) { conn = arrived; conn.Accept(epoch, []byte("hi")) })
	}
	var batch gate.Batch
	c.Send(epoch, []byte("up"))
	conn.Send(&batch, []byte("down"))
	batch.Flush(epoch)
	conn.End(epoch, admit.Ending{Reason: admit.Kicked, Detail: "bye"})
	if !strings.Contains(section(t, "## Golden vectors"), "```\n"+vectors.String()+"```") {
		t.Errorf("docs/protocol.md does not hold these vectors; a change to them needs a new version:\n%s", &vectors)
	}
}

func TestReasonsAreDocumented(t *testing.T) {
	doc := section(t, "### Reasons")
	for r := admit.Reason(1); r < admit.Reasons; r++ {
		if row := fmt.Sprintf("| %d | `%s` | %s |", r, r.Label(), r); !strings.Contains(doc, row) {
			t.Errorf("docs/protocol.md lacks\n%s", row)
		}
	}
}
