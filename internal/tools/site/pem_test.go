package site

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPEMFilesLoseTheirMarkAndAreBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cert.pem")
	if err := os.WriteFile(path, []byte("\ufeff-----BEGIN A-----\n-----END A-----\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if blocks, err := readPEM(path); len(blocks) != 1 {
		t.Errorf("read %d blocks, %v", len(blocks), err)
	}
	if err := os.Truncate(path, 4*maxPEMBytes); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadTLS(path, path); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("a large file gave %v", err)
	}
}

func TestAChainIsReadWholeOrRefused(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	der, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
	path := filepath.Join(t.TempDir(), "both.pem")
	for _, c := range []struct{ name, text, refusal string }{
		{"joined files with marks", key + "\ufeff" + cert + "\ufeff" + cert, ""},
		{"a short intermediate", key + cert + cert[:200], "block 3 is damaged"},
		{"a passphrase", cert + "-----BEGIN ENCRYPTED PRIVATE KEY-----\nAQID\n-----END ENCRYPTED PRIVATE KEY-----\n", "passphrase;"},
		{"DER", string(donor.Certificate().Raw), "binary data"},
	} {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := loadKeyPair(path, path)
		if c.refusal == "" && len(loaded.Certificate) != 2 || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: a chain of %d, and error %v", c.name, len(loaded.Certificate), err)
		}
	}
}
