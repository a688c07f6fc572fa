// Module exports the arena's client and rules, for build-wasm and build-lib.
package main

import (
	"github.com/hindcast/hindcast/front"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

func init() { front.Export(rules.New(rules.Options{}).Game) }
func main() { front.Wait() }
