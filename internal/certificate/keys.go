package certificate

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/conform/conform/internal/atomicfile"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// The PEM labels of PKCS #8 and of SubjectPublicKeyInfo (RFC 7468).
const (
	privateLabel = "PRIVATE KEY"
	publicLabel  = "PUBLIC KEY"
)

const mostKeyBytes = 1 << 20

// A PublicKey checks certificates. It is a dsse.Verifier.
type PublicKey struct{ key ed25519.PublicKey }

// Public implements dsse.Verifier.
func (k PublicKey) Public() crypto.PublicKey { return k.key }

// KeyID implements dsse.Verifier.
func (k PublicKey) KeyID() (string, error) { return dsse.SHA256KeyID(k.key) }

// Verify implements dsse.Verifier.
func (k PublicKey) Verify(_ context.Context, data, signature []byte) error {
	return ed25519.VerifyWithOptions(k.key, data, signature, &ed25519.Options{})
}

// String returns the key's fingerprint.
func (k PublicKey) String() string {
	id, _ := k.KeyID() // it fails only for other kinds of key
	return id
}

// A PrivateKey signs certificates. It is a dsse.Signer, and prints as its fingerprint.
type PrivateKey struct {
	PublicKey
	secret ed25519.PrivateKey
}

// Sign implements dsse.Signer.
func (k PrivateKey) Sign(_ context.Context, data []byte) ([]byte, error) {
	return ed25519.Sign(k.secret, data), nil
}

// Generate writes a new pair of keys, or nothing if either file exists.
func Generate(privateName, publicName string) (PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return PublicKey{}, err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return PublicKey{}, err
	}
	// The public half goes first, so that no private key is ever removed.
	if err := create(publicName, 0o644, publicLabel, publicDER); err != nil {
		return PublicKey{}, err
	}
	if err := create(privateName, 0o600, privateLabel, privateDER); err != nil {
		return PublicKey{}, errors.Join(err, os.Remove(publicName))
	}
	return PublicKey{public}, nil
}

func create(name string, mode fs.FileMode, label string, der []byte) error {
	err := atomicfile.Create(name, mode, pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	if errors.Is(err, fs.ErrExist) {
		return core.Mistakef(core.Pos{}, "%s exists, and a key is never overwritten", name).Hintf("choose another name")
	}
	return err
}

// ReadPrivateKey reads a key such as "openssl genpkey -algorithm ed25519" writes.
func ReadPrivateKey(name string) (PrivateKey, error) {
	secret, err := readKey[ed25519.PrivateKey](name, privateLabel, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return PrivateKey{}, err
	}
	public, _ := secret.Public().(ed25519.PublicKey)
	return PrivateKey{PublicKey{public}, secret}, nil
}

// ReadPublicKey reads a key such as "openssl pkey -pubout" writes.
func ReadPublicKey(name string) (PublicKey, error) {
	key, err := readKey[ed25519.PublicKey](name, publicLabel, x509.ParsePKIXPublicKey)
	return PublicKey{key}, err
}

func readKey[K ed25519.PrivateKey | ed25519.PublicKey](name, label string, parse func([]byte) (any, error)) (K, error) {
	if strings.Contains(name, "-----BEGIN") { // no message may repeat it
		return nil, core.Mistakef(core.Pos{}, "give the name of the key's file, not the key itself")
	}
	text, err := read(name, mostKeyBytes)
	if err != nil {
		return nil, err
	}
	mistake := core.Mistakef(core.Pos{}, "%s is not an Ed25519 %s in PEM", name, strings.ToLower(label)).
		Hintf("conform keygen NAME writes NAME.key to sign with and NAME.pub to verify with")
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		switch block.Type {
		case label:
			parsed, _ := parse(block.Bytes) // what does not parse is of no kind
			if key, ok := parsed.(K); ok {
				return key, nil
			}
		case "ENCRYPTED " + label:
			mistake = mistake.Hintf("it has a passphrase; openssl pkey -in FILE prints it without one")
		}
	}
	return nil, mistake
}

// HoldsKey reports whether a file is there and has a PEM key in it.
func HoldsKey(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := read(name, mostKeyBytes) // one that is too large holds none
	// A report may quote a key, but never starts with one.
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("-----BEGIN ")) &&
		(bytes.Contains(text, []byte(privateLabel+"-----")) || bytes.Contains(text, []byte(publicLabel+"-----")))
}

func read(name string, limit int64) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(source.Decoded(f), limit+1))
	if int64(len(text)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return text, err
}
