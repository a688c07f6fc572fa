//go:build native

package native

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func settingsFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "arena.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsSavedByAnEditorAreRead(t *testing.T) {
	const typed = "{\r\n  \"name\": \"Zoë\",\r\n  \"sensitivity\": 2.5,\r\n  \"invert\": true\r\n}\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
	for _, text := range []string{typed, "\ufeff" + typed, wide} {
		path := settingsFile(t, text)
		want := map[string]setting{"name": "Zoë", "sensitivity": "2.5", "invert": "true"}
		if s := loadSettings(path); !maps.Equal(s.values, want) || s.path != path {
			t.Errorf("%q gives %+v", text, s)
		}
	}
}

func TestAnEmptyFileIsNoSettings(t *testing.T) {
	if s := loadSettings(settingsFile(t, "\n")); s.path == "" || len(s.values) > 0 {
		t.Errorf("the settings are %+v", s)
	}
}

func TestSettingsThatCannotBeReadAreLeftAlone(t *testing.T) {
	for _, text := range []string{`{"name": "Zoë"`, `{"name": ["Zoë"]}`} {
		path := settingsFile(t, text)
		s := loadSettings(path)
		s.SetSetting("volume", "5")
		s.save()
		if got, _ := os.ReadFile(path); string(got) != text || s.Setting("volume") != "5" {
			t.Errorf("%q became %q", text, got)
		}
	}
}
