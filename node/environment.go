package node

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/transport/api"
)

// environment is a list of NAME=value, for a new shell.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e *environment) unset(names ...string) {
	*e = slices.DeleteFunc(slices.Clone(*e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

func (e *environment) set(name, value string) {
	e.unset(name)
	*e = append(*e, name+"="+value)
}

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// loginEnvironment is what a login on this machine starts with, plus the
// caller's terminal type and locale.
func loginEnvironment(caller environment) environment {
	dir, _ := os.UserHomeDir()
	env := environment{"HOME=" + dir, "PATH=" + systemPath, "SHELL=" + cmp.Or(accountShell(), os.Getenv("SHELL"), "/bin/sh")}
	if account, err := user.Current(); err == nil {
		env = append(env, "USER="+account.Username, "LOGNAME="+account.Username)
	}
	for _, name := range []string{"LANG", "XDG_RUNTIME_DIR"} {
		if value := os.Getenv(name); value != "" {
			env.set(name, value)
		}
	}
	for _, entry := range caller {
		if name, value, _ := strings.Cut(entry, "="); api.DescribesTerminal(entry) {
			env.set(name, value)
		}
	}
	return env
}

// accountShell is the user's shell in /etc/passwd, if it is one to log in to.
func accountShell() string {
	accounts, _ := os.ReadFile("/etc/passwd") // other directories of users go by $SHELL
	for line := range strings.Lines(string(accounts)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) && !slices.Contains([]string{"nologin", "false"}, filepath.Base(fields[6])) {
			return fields[6]
		}
	}
	return ""
}

// findShell looks a shell up as the caller would. With none asked for, it takes
// the first of the usual ones that is there.
func (e environment) findShell(asked, cwd string) (string, error) {
	choices := []string{asked}
	if asked == "" {
		choices = []string{e.get("SHELL"), accountShell(), "/bin/sh"}
	}
	for _, name := range choices {
		dirs := filepath.SplitList(cmp.Or(e.get("PATH"), systemPath))
		if strings.ContainsRune(name, filepath.Separator) {
			dirs = []string{""}
		}
		for _, dir := range dirs {
			path := filepath.Join(dir, name)
			if !filepath.IsAbs(path) {
				path = filepath.Join(cwd, path)
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
				return path, nil
			}
		}
	}
	return "", api.Errorf(api.CodeInvalid, "no shell %q was found. Give --shell a program on PATH, or a full path", cmp.Or(asked, "/bin/sh"))
}

// forSession drops what describes the caller's own terminal, and adds Lake's part.
func (e environment) forSession(s api.Session, lakeHome string) []string {
	e.unset("TMUX", "TMUX_PANE", "STY", "WINDOW", "COLUMNS", "LINES", "OLDPWD", "SHLVL", "SSH_TTY", "_")
	e.set("PWD", s.Cwd)
	e.set("LAKE_SESSION_ID", s.ID)
	e.set(home.Variable, lakeHome)
	if term := e.get("TERM"); term == "" || term == "dumb" || term == "unknown" || !e.knowsTerminal(term) {
		e.set("TERM", "xterm-256color")
	}
	return e
}

// knowsTerminal reports whether programs here would find a terminal's description.
func (e environment) knowsTerminal(term string) bool {
	dirs := append(filepath.SplitList(e.get("TERMINFO_DIRS")), e.get("TERMINFO"), filepath.Join(e.get("HOME"), ".terminfo"),
		"/etc/terminfo", "/lib/terminfo", "/usr/share/terminfo", "/usr/lib/terminfo")
	for _, dir := range dirs {
		// Entries are filed by their first letter, which macOS writes in hex.
		for _, letter := range []string{term[:1], fmt.Sprintf("%x", term[0])} {
			if _, err := os.Stat(filepath.Join(dir, letter, filepath.Base(term))); dir != "" && err == nil {
				return true
			}
		}
	}
	return false
}
