// Package config owns the files that a person edits to change how Lake behaves:
// config.jsonc and privacy.json. It knows their keys, defaults and limits, and
// turns any mistake in them into one line that says where it is.
//
// It is not part of Lake's Go API.
package config

import (
	"path/filepath"

	"github.com/lake-terminal/lake/transport/api"
)

// The names of the files, in Lake's home.
const (
	FileName        = "config.jsonc"
	PrivacyFileName = "privacy.json"
)

// MaxScrollback is the most lines of scrollback that a session may keep.
const MaxScrollback = 1_000_000

// Config is the content of config.jsonc.
type Config struct {
	// Prefix names the key that starts a command to Lake while attached. Whoever
	// reads keys checks the name.
	Prefix string `json:"prefix"`
	// Shell is what new sessions run. Empty means the user's own.
	Shell      string `json:"shell"`
	LoginShell bool   `json:"login_shell"`
	// Scrollback is how many lines a session keeps above its screen.
	Scrollback int    `json:"scrollback"`
	Backend    string `json:"backend"`
}

// Default is the configuration of someone who has written none.
func Default() Config {
	return Config{Prefix: `C-\`, Scrollback: 10_000, Backend: api.BackendNative}
}

// Load reads config.jsonc from Lake's home. A missing file gives the defaults.
// So does a broken one, along with the error.
func Load(home string) (Config, error) {
	c := Default()
	err := readFile(filepath.Join(home, FileName), object(
		field{"prefix", nonEmptyText(&c.Prefix)},
		field{"shell", text(&c.Shell)},
		field{"login_shell", boolean(&c.LoginShell)},
		field{"scrollback", integer(&c.Scrollback, 0, MaxScrollback)},
		field{"backend", oneOf(&c.Backend, api.BackendNative)},
	))
	if err != nil {
		return Default(), err
	}
	return c, nil
}
