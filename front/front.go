// Package front exports a game's client and rules as a WebAssembly module or a C library, for a
// front end in another language. docs/front-ends.md describes the bindings that call it.
//
// A game's tool writes the program itself, for build-wasm, build-lib and play. Write one only if the
// tool cannot tell where the rules are, and name it in cli.Game.FrontMain:
//
//	func init() { front.Export(rules.Game) }
//	func main() { front.Wait() }
package front

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/flat"
)

// relay is the transport that keeps to a rendezvous service's relay.
const relay = "relay"

var module *flat.Module

// Export makes a game the one that the program exports. Call it from an init function, as a C library runs no main.
func Export(g *hindcast.Game) { module = flat.NewModule(g, dial) }

// Wait never returns. It keeps a WebAssembly module alive for its callers.
func Wait() { select {} }
