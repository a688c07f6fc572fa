package secure

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	keyFileMagic   = "hindcast-server-key"
	keyFileVersion = "1"
	maxKeyFile     = 256
)

// A Key is a server's long-lived X25519 key pair. The zero Key is no key.
type Key struct {
	private *ecdh.PrivateKey // behind a pointer, so that printing a struct that holds a Key shows no secret
	public  [32]byte
}

// Random returns r, or the system's generator if r is nil.
func Random(r io.Reader) io.Reader {
	if r == nil {
		return rand.Reader
	}
	return r
}

// GenerateKey makes a key from the first 32 bytes of r, or of the system's generator if r is nil.
func GenerateKey(r io.Reader) (Key, error) {
	private, err := newPrivateKey(Random(r))
	if err != nil {
		return Key{}, fmt.Errorf("generate a server key: %w", err)
	}
	return Key{private, [32]byte(private.PublicKey().Bytes())}, nil
}

// Public returns the half that goes in an invite.
func (k Key) Public() [32]byte { return k.public }

// IsZero reports whether k is no key.
func (k Key) IsZero() bool { return k.private == nil }

// Marshal returns the contents of k's key file, which are secret. k must not be zero.
func (k Key) Marshal() []byte {
	return []byte(keyFileMagic + " " + keyFileVersion + " " + base64.RawURLEncoding.EncodeToString(k.private.Bytes()) + "\n")
}

// ParseKey reads the contents of a key file.
func ParseKey(text []byte) (Key, error) {
	words := strings.Fields(string(text))
	if len(words) < 2 || words[0] != keyFileMagic {
		return Key{}, errors.New("not a Hindcast server key")
	}
	if words[1] != keyFileVersion {
		return Key{}, fmt.Errorf("format version %.16q, but this build reads version %s", words[1], keyFileVersion)
	}
	private, err := base64.RawURLEncoding.Strict().DecodeString(strings.Join(words[2:], " "))
	if err != nil || len(private) != 32 {
		return Key{}, errors.New("the key is damaged or cut short")
	}
	return GenerateKey(strings.NewReader(string(private)))
}

// LoadKey reads a key file. It refuses one that every user may read or write. Group access is
// allowed, because that is how a container is given a mounted secret.
func LoadKey(path string) (Key, error) {
	f, err := os.Open(path)
	if err != nil {
		return Key{}, fmt.Errorf("key file: %w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(withoutMark(f), maxKeyFile))
	if err != nil {
		return Key{}, fmt.Errorf("key file: %w", err)
	}
	key, err := ParseKey(text)
	if err != nil {
		return Key{}, fmt.Errorf("key file %s: %w", path, err)
	}
	if info, err := f.Stat(); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o006 != 0 {
		return Key{}, fmt.Errorf("key file %s: mode %04o opens it to every user; run chmod 600 on it or, if Kubernetes mounts it, "+
			"give the volume defaultMode: 0440 and the pod an fsGroup", path, info.Mode().Perm())
	}
	return key, nil
}

// Save writes k to a new file of mode 0600. It fails with fs.ErrExist rather than overwrite.
func (k Key) Save(path string) error {
	if err := writeNew(path, k.Marshal()); err != nil {
		return fmt.Errorf("key file %s: %w", path, err)
	}
	return nil
}

// writeNew links a finished file into place, so that no crash or rival process sees half of it.
func writeNew(path string, text []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".hindcast-key-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := fill(f, text); err != nil {
		return err
	}
	if os.Link(f.Name(), path) == nil {
		return nil
	}
	// Either the path is taken, which this reports, or the file system has no links.
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return fill(f, text)
}

func fill(f *os.File, text []byte) error {
	_, err := f.Write(text)
	return errors.Join(err, f.Sync(), f.Close())
}

// LoadOrCreateKey reads the key file at path, making it first if there is none.
func LoadOrCreateKey(path string) (Key, error) {
	key, err := LoadKey(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	key, err = GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	if err := key.Save(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return Key{}, err
	}
	return LoadKey(path)
}
