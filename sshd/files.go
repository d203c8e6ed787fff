package sshd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lake-terminal/lake/transport/api"
)

// publish writes a file whole, with mode 0600, before place gives it its name.
func publish(path string, content []byte, place func(temp, path string) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(content)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return place(f.Name(), path)
}

func fileError(verb, path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return api.Errorf(api.CodeFailed, "cannot %s %s: %v. Check its permissions, its folder's, and the free space", verb, path, err)
}

// splitLines reads text however Windows or an editor saved it.
func splitLines(text string) []string {
	if decoded, _, err := transform.String(textunicode.BOMOverride(transform.Nop), text); err == nil {
		text = decoded
	}
	// UTF-16 that has been through JSON has lost its mark. Keys are ASCII, so they
	// survive.
	if strings.Contains(text, "\x00") {
		text = strings.ReplaceAll(strings.TrimLeft(text, "\ufffd"), "\x00", "")
	}
	// Files that were joined with cat may each have brought a mark.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// printable drops what a terminal would act on.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, s)
}
