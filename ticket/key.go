package ticket

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
)

const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"
	blockStart   = "-----BEGIN"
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
	// Each is cut out first, since package pem would pass over one that is damaged.
	blocks := bytes.Split(text, []byte(blockStart))
	if len(blocks) == 1 {
		_, err := ParsePublicKey(text)
		return nil, err
	}
	for _, block := range blocks[1:] {
		key, err := ParsePublicKey(append([]byte(blockStart), block...))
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
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("ticket key: want a PEM file holding a %s", want)
	}
	if block.Type != want {
		return nil, fmt.Errorf("ticket key: want a %s, but the file holds a %.40q", want, block.Type)
	}
	if n := bytes.Count(text, []byte(blockStart)); n > 1 {
		return nil, fmt.Errorf("ticket key: want one %s, but the file holds %d blocks", want, n)
	}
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
