package site

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPEMFilesLoseTheirMarkAndAreBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cert.pem")
	if err := os.WriteFile(path, []byte("\ufeff-----BEGIN"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := readPEM(path); string(text) != "-----BEGIN" {
		t.Errorf("read %q, %v", text, err)
	}
	if err := os.Truncate(path, 4*maxPEMBytes); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadTLS(path, path); err == nil || !strings.Contains(err.Error(), "over 1 MiB") {
		t.Errorf("a large file gave %v", err)
	}
}
