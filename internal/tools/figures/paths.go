package figures

import (
	"fmt"

	"github.com/hindcast/hindcast/transport"
)

// Paths counts the bots that were playing at the end, by their path.
type Paths struct {
	Paths map[transport.Path]int `json:"paths"`
}

func (p Paths) String() string {
	return fmt.Sprintf("paths       %d direct, %d relayed", p.Paths[transport.Direct], p.Paths[transport.Relayed])
}
