// Package textfile reads text, CSV and PEM as people's editors, shells and spreadsheets save them.
package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 64 << 10

var errBinary = errors.New("binary data, where there should be UTF-8, or UTF-16 with a byte-order mark")

// Decode undoes what a byte-order mark names, and makes every line end in "\n".
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	// Windows ping ends lines with two carriage returns when its output is redirected. Files that were
	// joined have their marks in the middle.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(data))
	if before, _, binary := strings.Cut(text, "\x00"); binary {
		return "", Errorf(1+strings.Count(before, "\n"), "%w", errBinary)
	}
	return text, nil
}

// ReadFile decodes a small file, such as a key or a configuration. Its errors name the file.
func ReadFile(path string, maxBytes int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := readBounded(file, maxBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Read decodes a table or a log, which may be gzipped. The limit holds both before and after gzip.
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
	text, err := Decode(data)
	if errors.Is(err, errBinary) {
		return "", fmt.Errorf("%w; save a spreadsheet as CSV, and unpack any archive but gzip", err)
	} else if err != nil {
		return "", err
	}
	for number, line := range Lines(text) {
		if len(line) > maxLineBytes {
			return "", Errorf(number, "longer than %d KiB", maxLineBytes>>10)
		}
	}
	return text, nil
}

func readBounded(r io.Reader, maxBytes int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxBytes)+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("larger than the limit of %s", sizeOf(maxBytes))
	}
	return data, err
}

func sizeOf(count int) string {
	if count < 1<<20 {
		return fmt.Sprintf("%d KiB", count>>10)
	}
	return fmt.Sprintf("%d MiB", count>>20)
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
