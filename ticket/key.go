package ticket

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"
)

// GenerateKey makes a key pair as the contents of two PEM files, in the forms that OpenSSL and
// stock JWT libraries use: PKCS #8 for the backend, and SubjectPublicKeyInfo for servers.
func GenerateKey() (privatePEM, publicPEM []byte, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, fmt.Errorf("generate a ticket key: %w", err)
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return nil, nil, fmt.Errorf("generate a ticket key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: privateBlock, Bytes: privateDER}),
		pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: publicDER}), nil
}

// ParsePrivateKey reads the contents of an Ed25519 "PRIVATE KEY" PEM file.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	return parseKey[ed25519.PrivateKey](text, privateBlock, x509.ParsePKCS8PrivateKey)
}

// ParsePublicKeys reads the contents of a PEM file that holds one or more Ed25519 public keys.
func ParsePublicKeys(text []byte) (keys []ed25519.PublicKey, err error) {
	blocks, err := blocksOf(text, publicBlock)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		key, err := parseBlock[ed25519.PublicKey](block, x509.ParsePKIXPublicKey)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// ParsePublicKey reads the contents of an Ed25519 "PUBLIC KEY" PEM file. It refuses one with several keys.
func ParsePublicKey(text []byte) (ed25519.PublicKey, error) {
	return parseKey[ed25519.PublicKey](text, publicBlock, x509.ParsePKIXPublicKey)
}

func parseKey[K ed25519.PrivateKey | ed25519.PublicKey](text []byte, want string, parse func([]byte) (any, error)) (K, error) {
	blocks, err := blocksOf(text, want)
	if err != nil {
		return nil, err
	}
	if len(blocks) > 1 {
		return nil, fmt.Errorf("ticket key: want one %s, but the file holds %d blocks", want, len(blocks))
	}
	return parseBlock[K](blocks[0], parse)
}

// blocksOf returns a file's blocks, of which there is at least one, all of the wanted type.
func blocksOf(data []byte, want string) ([]*pem.Block, error) {
	text, decodeErr := textfile.Decode(data)
	blocks, err := textfile.Blocks(text)
	if err := errors.Join(decodeErr, err); err != nil {
		return nil, fmt.Errorf("ticket key: %w", err)
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("ticket key: want a PEM file holding a %s", want)
	}
	for _, block := range blocks {
		if block.Type != want {
			return nil, fmt.Errorf("ticket key: want a %s, but the file holds a %.40q", want, block.Type)
		}
	}
	return blocks, nil
}

func parseBlock[K ed25519.PrivateKey | ed25519.PublicKey](block *pem.Block, parse func([]byte) (any, error)) (K, error) {
	parsed, err := parse(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("ticket key: %w", err)
	}
	key, ok := parsed.(K)
	if !ok {
		return nil, fmt.Errorf("ticket key: want an Ed25519 key, but the file holds a %T", parsed)
	}
	return key, nil
}
