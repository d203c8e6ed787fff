//go:build unix

package rig

import (
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// Git runs git in a folder, expects success, and gives its output.
func (l *Lake) Git(dir string, args ...string) string {
	l.T.Helper()
	result := l.Spawn(l.Command("git", append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)).Result()
	if result.Status != 0 {
		l.T.Fatalf("git %q: %+v", args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// Project makes a repository with one commit of these files, tells Lake of it, and
// gives its path.
func (l *Lake) Project(name string, files map[string]string) string {
	l.T.Helper()
	dir := filepath.Dir(l.Write(name+"/README", "read me\n"))
	for path, text := range files {
		l.Write(filepath.Join(dir, path), text)
	}
	l.Git(dir, "init", "--quiet", "--initial-branch", "main")
	l.Git(dir, "add", "--all")
	l.Git(dir, "commit", "--quiet", "--message", "first")
	l.Must("--project-add", dir)
	return dir
}

// Launch starts an agent, and does not attach.
func (l *Lake) Launch(args ...string) api.Launched {
	l.T.Helper()
	return JSON[api.Launched](l, append([]string{"--launch"}, args...)...)
}
