package sshd

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"

	gossh "golang.org/x/crypto/ssh"

	"github.com/lake-terminal/lake/transport/api"
)

// LoadHostKey reads the node's key, making one if there is none. A key that
// cannot be read is never replaced, because clients have pinned it.
func LoadHostKey(path string) (gossh.Signer, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createHostKey(path); err != nil {
			return nil, fileError("create", path, err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fileError("read", path, err)
	}
	signer, err := gossh.ParsePrivateKey(text)
	if err != nil {
		return nil, api.Errorf(api.CodeFailed, "%s is damaged or has a passphrase. Restore it, or remove it for a new key, which SSH clients will warn about", path)
	}
	return signer, nil
}

func createHostKey(path string) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := gossh.MarshalPrivateKey(private, "lake")
	if err != nil {
		return err
	}
	return publish(path, pem.EncodeToMemory(block), func(temp, path string) error {
		// A link, unlike a rename, lets the first of two racing writers win.
		if err := os.Link(temp, path); err == nil || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return os.Rename(temp, path) // this file system has no links
	})
}
