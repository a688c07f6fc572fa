package textfile

import (
	"encoding/pem"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestReadFileNamesTheFileAndTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	for text, want := range map[string]string{
		"a\rb\x00":                ": line 2: binary data",
		strings.Repeat("a", 1025): ": larger than the limit of 1 KiB",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFile(path, 1<<10); err == nil || !strings.Contains(err.Error(), path+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for text, want := range map[string]float64{"-1,261.5": -1261.5, "-168,000": -168000, "\u22122.5": -2.5, "+1'000": 1000, "1e3": 1000, ".5": 0.5} {
		if got, ok := Number(text, '.'); got != want || !ok {
			t.Errorf("%q is %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "-", "--1", "1,5", "-0,125", "-,125", "1234,567", "NaN", "-inf", "1.2.3"} {
		if got, ok := Number(text, '.'); ok {
			t.Errorf("%q is %v", text, got)
		}
	}
}

const (
	firstBlock  = "-----BEGIN A-----\nAQID\n-----END A-----\n"
	secondBlock = "-----BEGIN B-----\nBAUG\n-----END B-----\n"
)

var sameBlocks = map[string]string{
	"plain":             firstBlock + secondBlock,
	"with notes":        "subject=a\n" + firstBlock + "\nsubject=b\n" + secondBlock + "\n",
	"each with a mark":  "\ufeff" + firstBlock + "\ufeff" + secondBlock,
	"no last line ends": strings.TrimSpace(firstBlock) + strings.TrimSpace(secondBlock),
	"indented":          strings.ReplaceAll("key: |\n"+firstBlock+secondBlock, "\n", " \n    "),
	"carriage returns":  strings.ReplaceAll(firstBlock+secondBlock, "\n", "\r"),
}

func TestEverySpellingGivesTheSameBlocks(t *testing.T) {
	want := []*pem.Block{
		{Type: "A", Headers: map[string]string{}, Bytes: []byte{1, 2, 3}},
		{Type: "B", Headers: map[string]string{}, Bytes: []byte{4, 5, 6}},
	}
	for name, data := range sameBlocks {
		text, _ := Decode([]byte(data))
		if got, err := Blocks(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestADamagedBlockIsNotPassedOver(t *testing.T) {
	for _, damaged := range []string{secondBlock[:24], strings.Replace(secondBlock, "U", "?", 1), strings.ReplaceAll(secondBlock, "\n", `\n`)} {
		if _, err := Blocks(firstBlock + damaged + firstBlock); err == nil || !strings.Contains(err.Error(), "block 2") {
			t.Errorf("%q gave %v", damaged, err)
		}
	}
}

func FuzzBlocks(f *testing.F) {
	for _, data := range sameBlocks {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, _ := Decode(data)
		if blocks, err := Blocks(text); err == nil && len(blocks) != strings.Count(text, blockStart) {
			t.Errorf("%d blocks, and no error", len(blocks))
		}
	})
}
