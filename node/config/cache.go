package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Cache is config.jsonc for a process that asks often. While the file is broken it
// gives the last that was sound.
type Cache struct {
	Home string

	mu      sync.Mutex
	file    fs.FileInfo
	current *Config
}

// Get gives the file as it is now. The result is shared, and is not to be changed.
func (c *Cache) Get() *Config {
	c.mu.Lock()
	defer c.mu.Unlock()
	file, _ := os.Stat(filepath.Join(c.Home, FileName)) // loading copes with what is wrong
	if c.current == nil || !Unchanged(c.file, file) {
		if loaded, err := Load(c.Home); err == nil || c.current == nil {
			c.current = &loaded
		}
		c.file = file
	}
	return c.current
}

// Unchanged reports whether two looks at a file, or at its absence, found the same.
func Unchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == after
	}
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}
