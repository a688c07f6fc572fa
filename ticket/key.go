package ticket

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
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

// ParsePublicKey reads the contents of an Ed25519 "PUBLIC KEY" PEM file.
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
