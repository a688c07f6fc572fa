package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheTURNSecretIsReadAsShellsWriteIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	for shell, text := range map[string]string{
		"sh":         "abc\n",
		"cmd":        "abc \r\n",
		"Notepad":    "\ufeffabc",
		"PowerShell": "\xff\xfea\x00b\x00c\x00\r\x00\n\x00",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if secret, err := readSecret(path); secret != "abc" || err != nil {
			t.Errorf("%s: read %q, %v", shell, secret, err)
		}
	}
}
