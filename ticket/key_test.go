package ticket

import (
	"strings"
	"testing"
)

func TestAKeyIsReadAsEditorsSaveIt(t *testing.T) {
	text, _, _ := GenerateKey()
	want, _ := ParsePrivateKey(text)
	for name, saved := range map[string]string{
		"Notepad":  "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"),
		"UTF-16":   "\xff\xfe" + strings.Join(strings.Split(string(text), ""), "\x00") + "\x00",
		"indented": "  " + strings.ReplaceAll(string(text), "\n", "\n  "),
	} {
		if got, err := ParsePrivateKey([]byte(saved)); err != nil || !got.Equal(want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
