//go:build unix

package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Web starts the dashboard unless it runs, and gives its first link.
func (l *Lake) Web(args ...string) string {
	l.T.Helper()
	job := l.Start(append([]string{"--web"}, args...)...)
	l.Until("the dashboard has given its link", func() bool { return strings.Contains(job.Out.String()+job.Err.String(), "\n") })
	link, _, _ := strings.Cut(job.Out.String(), "\n")
	if link == "" {
		l.T.Fatalf("lake --web %q: %s", args, job.Err.String())
	}
	return link
}

// Browse runs a script of integration/browser on the machine, from a test beside that folder.
func (l *Lake) Browse(script string, args ...string) {
	l.T.Helper()
	node, err := exec.LookPath("node")
	for _, needed := range []string{"../browser/node_modules/playwright-core", "../../hub/web/static/xterm"} {
		if _, missing := os.Stat(needed); err != nil || missing != nil {
			Lacking(l.T, "node, Playwright and xterm.js (make packages)")
		}
	}
	path, err := filepath.Abs("../browser/" + script)
	l.Check(err)
	// This has Go's test cache see the scripts.
	for _, file := range []string{path, "../browser/harness.js"} {
		_, err = os.Stat(file)
		l.Check(err)
	}
	l = l.With("CHROMIUM="+Need(l.T, "chromium"), "TMPDIR="+l.Dir, fmt.Sprint("PATIENCE_MS=", Patience.Milliseconds()))
	if result := l.Spawn(l.Command(node, append([]string{path}, args...)...)).Result(); result.Status != 0 {
		l.T.Fatalf("%s%s", result.Stdout, result.Stderr)
	}
}
