package view

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Painted returns a kind's table if a painter has filled it, and else nil.
func (p *Picture) Painted(k *schema.Kind) *Table {
	if t := &p.tables[k.Index]; t.painted {
		return t
	}
	return nil
}

// readBit stands for an id, and a 64th of all others, in Table.read.
func readBit(id state.ID) uint64 { return 1 << (id & 63) }

// MayHaveRead is false if Row has not been asked for an id since the picture was reset.
func (t *Table) MayHaveRead(id state.ID) bool { return t.read&readBit(id) != 0 }
