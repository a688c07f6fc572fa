// Package textfile reads text and CSV as people's editors, shells and spreadsheets save them.
package textfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 64 << 10

// Read undoes gzip and what a byte-order mark names, and makes every line end in "\n". The limit
// holds both before and after gzip.
func Read(r io.Reader, maxBytes int) (string, error) {
	data, err := readBounded(r, maxBytes)
	if err != nil {
		return "", err
	}
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = readBounded(unzipped, maxBytes)
		}
		if err != nil {
			return "", fmt.Errorf("unpacking gzip: %w", err)
		}
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	// Windows ping ends lines with two carriage returns when its output is redirected.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(data))
	for number, line := range Lines(text) {
		if strings.Contains(line, "\x00") {
			return "", Errorf(number, "binary data; save a spreadsheet as CSV, save UTF-16 with a byte-order mark, and unpack any archive but gzip")
		}
		if len(line) > maxLineBytes {
			return "", Errorf(number, "longer than %d KiB", maxLineBytes>>10)
		}
	}
	return text, nil
}

func readBounded(r io.Reader, maxBytes int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxBytes)+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxBytes>>20)
	}
	return data, err
}

// Lines yields each line's number, from 1, and its text without the space around it.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !yield(number, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// Errorf returns an error that names a line.
func Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}
