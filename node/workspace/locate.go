// Package workspace knows projects and their working copies: which there are, how a
// worktree is made and removed without losing work, and the previews of their servers.
// It uses the user's own git.
//
// It is not part of Lake's Go API.
package workspace

import (
	"os"
	"path/filepath"
	"strings"
)

// Location is the working copy that a directory is in. Outside any, only Dir is set.
type Location struct {
	Dir string
	// Project is the path of the main checkout, or of a bare repository.
	Project, WorkingCopy string
	// GitDir is the working copy's own.
	GitDir string
}

// Locate reads git's files and runs nothing, since it is called at each change of directory.
func Locate(dir string) Location {
	at := Location{Dir: dir}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return at
	}
	for dir = resolved; ; dir = filepath.Dir(dir) {
		if gitDir := gitDirOf(dir); gitDir != "" {
			at.Project, at.WorkingCopy, at.GitDir = dir, dir, gitDir
			if common := pointer(gitDir, filepath.Join(gitDir, "commondir"), ""); common != "" {
				at.Project = strings.TrimSuffix(common, string(filepath.Separator)+".git")
			}
			return at
		}
		if dir == filepath.Dir(dir) {
			return at
		}
	}
}

func gitDirOf(dir string) string {
	path := filepath.Join(dir, ".git")
	if _, err := os.Stat(filepath.Join(path, "HEAD")); err == nil {
		return path
	}
	return pointer(dir, path, "gitdir: ")
}

// pointer reads a small file that holds a path, which may be relative to base.
func pointer(base, file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	text, _ := os.ReadFile(file) // what cannot be read points nowhere
	path, found := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if !found || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// within reports whether a path is dir, or under it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}

// Slug makes a name fit for a folder and for one label of a host's name.
func Slug(name string) string {
	const longest = 50
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return strings.TrimRight(slug[:min(len(slug), longest)], "-")
}
