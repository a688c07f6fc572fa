// Module exports the zoo, and beside it the same read in Go that a front end's is timed against.
package main

import (
	"github.com/hindcast/hindcast/front"
	"github.com/hindcast/hindcast/internal/testkit/zoo"
)

func init() { front.Export(zoo.Game) }
func main() { front.Wait() }
