package textfile

import (
	"encoding/pem"
	"fmt"
	"strings"
)

const blockStart = "-----BEGIN"

// Blocks returns the PEM blocks in a text, however they are indented or joined. Unlike package pem, it
// does not pass over one that is damaged.
func Blocks(text string) ([]*pem.Block, error) {
	var blocks []*pem.Block
	for _, piece := range strings.Split(text, blockStart)[1:] {
		var plain []byte
		for _, line := range Lines(blockStart + piece) {
			plain = append(plain, line...)
			plain = append(plain, '\n')
		}
		block, _ := pem.Decode(plain)
		if block == nil {
			return nil, fmt.Errorf("PEM block %d is damaged, cut short, or has lost its line breaks", len(blocks)+1)
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}
