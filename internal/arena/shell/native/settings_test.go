//go:build native

package native

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSettingsSavedByAnEditorAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "arena.json")
	if err := os.WriteFile(path, []byte("\ufeff{\r\n  \"name\": \"Zoë\"\r\n}\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if s := loadSettings(path); s.Setting("name") != "Zoë" || s.path != path {
		t.Errorf("the settings are %+v", s)
	}
}
