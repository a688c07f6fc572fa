package admit

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
)

const (
	maxLabel    = 32 // bytes of a game's name or version that travel
	sketchRows  = 2
	sketchCells = 16
	maxSuspects = 4 // parts named in a refusal
)

// A Game is what a client and a server must agree on before they can play together.
type Game struct {
	Name, Version string
	Parts         []Part
}

// A Part is one definition in a game, such as a kind, an event or the input.
type Part struct {
	Name string
	Hash uint64
}

// A Digest stands for a Game in a size that does not depend on its number of parts.
type Digest struct {
	name, version string
	whole         uint64 // covers everything, the order of parts included
	parts         uint16
	// Each part is added into one cell of each row, chosen by its name. A part that differs
	// spoils its cell in every row, which few other parts share.
	sketch [sketchRows][sketchCells]uint16
}

func (p Part) sum() [sha256.Size]byte {
	return sha256.Sum256(binary.BigEndian.AppendUint64([]byte(p.Name), p.Hash))
}

func (p Part) cells() (cells [sketchRows]byte) {
	sum := sha256.Sum256([]byte(p.Name))
	for row := range cells {
		cells[row] = sum[row] % sketchCells
	}
	return cells
}

// Digest summarises the game.
func (g Game) Digest() Digest {
	d := Digest{
		name:    Clean(g.Name, maxLabel),
		version: Clean(g.Version, maxLabel),
		parts:   uint16(min(len(g.Parts), 0xffff)),
	}
	name, version := sha256.Sum256([]byte(g.Name)), sha256.Sum256([]byte(g.Version))
	all := append(name[:], version[:]...)
	for _, p := range g.Parts {
		sum := p.sum()
		all = append(all, sum[:]...)
		for row, cell := range p.cells() {
			d.sketch[row][cell] += binary.BigEndian.Uint16(sum[2*row:])
		}
	}
	whole := sha256.Sum256(all)
	d.whole = binary.BigEndian.Uint64(whole[:])
	return d
}

// Difference says how a client's digest differs from the server's game g, given that it does.
func (g Game) Difference(client Digest) string {
	server := g.Digest()
	switch {
	case client.name != server.name:
		return fmt.Sprintf("the server runs %q and the client %q", server.name, client.name)
	case client.version != server.version:
		return fmt.Sprintf("the server runs version %q and the client %q", server.version, client.version)
	case client.parts == server.parts && client.sketch == server.sketch:
		return "the definitions are in another order, or the name or version differs near its end"
	}
	var suspects []string
	for _, p := range g.Parts {
		spoiled := true
		for row, cell := range p.cells() {
			spoiled = spoiled && client.sketch[row][cell] != server.sketch[row][cell]
		}
		if spoiled {
			suspects = append(suspects, p.Name)
		}
	}
	text := "the definitions differ"
	switch n := len(suspects); {
	case n == 1:
		text += " in " + suspects[0]
	case n > maxSuspects:
		text += fmt.Sprintf(" in one or more of %s and %d others", strings.Join(suspects[:maxSuspects], ", "), n-maxSuspects)
	case n > 1:
		text += " in one or more of " + strings.Join(suspects, ", ")
	}
	if client.parts != server.parts {
		text += fmt.Sprintf(": the server has %d and the client %d kinds, events and other parts", server.parts, client.parts)
	}
	return text
}
