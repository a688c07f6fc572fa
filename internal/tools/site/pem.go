package site

import (
	"cmp"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

const maxPEMBytes = 1 << 20

// LoadTLS reads a certificate chain and its key from PEM files. With neither named it returns nil.
func LoadTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("TLS needs both a certificate file and a key file")
	}
	cert, err := loadKeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate %s with the key %s: %w", certFile, keyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{cert}}, nil
}

func loadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	chain, certErr := readPEM(certFile)
	key, keyErr := readPEM(keyFile)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	cert, err := tls.X509KeyPair(joinPEM(chain), joinPEM(key))
	if err != nil && slices.ContainsFunc(key, isEncrypted) {
		err = errors.New("the key has a passphrase; write it without one, with openssl pkey")
	}
	return cert, err
}

func readPEM(path string) ([]*pem.Block, error) {
	text, err := textfile.ReadFile(path, maxPEMBytes)
	if err != nil {
		return nil, err
	}
	blocks, err := textfile.Blocks(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return blocks, nil
}

func joinPEM(blocks []*pem.Block) (text []byte) {
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	return text
}

func isEncrypted(block *pem.Block) bool {
	return block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != ""
}
