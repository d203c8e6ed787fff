package home

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// Sessions gives the ids of those that have a holder's folder.
func (l Layout) Sessions() (ids []string) {
	folders, _ := os.ReadDir(l.Run) // with no folder there are none
	for _, folder := range folders {
		if api.IsSessionID(folder.Name()) {
			ids = append(ids, folder.Name())
		}
	}
	return ids
}

// Delete removes Lake's own files, and those with the given names. It gives the names of
// what is left: worktrees, which may hold work, and whatever someone else has put there.
func (l Layout) Delete(more ...string) (left []string, err error) {
	own := append(more, "config.jsonc", "privacy.json", "authorized_keys", "node_key", "node.lock", "node.log", "node.log.1", "spool", "dashboard.html")
	err = os.RemoveAll(l.Run)
	for dir := l.State; strings.HasPrefix(dir, l.Home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			switch path := filepath.Join(dir, entry.Name()); {
			case slices.Contains(own, entry.Name()), strings.HasPrefix(entry.Name(), filepath.Base(l.Database())):
				err = errors.Join(err, os.RemoveAll(path))
			case path != l.Worktrees() || os.Remove(path) != nil:
				left = append(left, entry.Name())
			}
		}
		_ = os.Remove(dir) // it stays if anything is left
	}
	return left, err
}
