package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// repo is git, in one working copy.
type repo struct {
	ctx context.Context
	dir string
	env []string
}

func (r repo) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"--no-optional-locks", "-c", "core.quotePath=false"}, args...)...)
	cmd.Dir = r.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_DIR=") || strings.HasPrefix(entry, "GIT_WORK_TREE=") || strings.HasPrefix(entry, "GIT_INDEX_FILE=")
	})
	cmd.Env = append(append(cmd.Env, "GIT_TERMINAL_PROMPT=0"), r.env...)
	return cmd
}

// run gives git's output without its last line end, or its complaint as an error.
func (r repo) run(args ...string) (string, error) {
	cmd := r.command(args...)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed. Install it, or launch in the current checkout")
	case err != nil:
		return "", fmt.Errorf("git %s failed in %s: %.400s", args[0], r.dir, cmp.Or(strings.Join(strings.Fields(complaint.String()), " "), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// ask is run for a question whose failure means no.
func (r repo) ask(args ...string) string {
	answer, _ := r.run(args...)
	return answer
}

// list is run for a command that ends each of its items with NUL.
func (r repo) list(args ...string) ([]string, error) {
	output, err := r.run(args...)
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 }), err
}

func (r repo) has(ref string) bool {
	return r.ask("rev-parse", "--verify", "--quiet", ref+"^{commit}") != ""
}

func (r repo) branch() string {
	return strings.TrimPrefix(r.ask("symbolic-ref", "--quiet", "HEAD"), heads)
}

// count gives how many commits one ref has that another lacks.
func (r repo) count(ref, not string) *int {
	n, err := strconv.Atoi(r.ask("rev-list", "--count", ref, "^"+not, "--"))
	if err != nil {
		return nil
	}
	return &n
}

// changes are the paths that are changed or untracked.
func (r repo) changes() ([]string, error) {
	entries, err := r.list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	for i, entry := range entries {
		entries[i] = entry[min(len(entry), len("XY ")):]
	}
	return entries, err
}

const heads = "refs/heads/"

// checkout is one entry of git's list of worktrees. The first is the main one.
type checkout struct {
	path, branch, head string
	locked             bool
}

func (r repo) checkouts() ([]checkout, error) {
	output, err := r.run("worktree", "list", "--porcelain")
	return parseCheckouts(output), err
}

func parseCheckouts(output string) (all []checkout) {
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if key == "worktree" {
			all = append(all, checkout{path: value})
		}
		if len(all) == 0 {
			continue
		}
		switch last := &all[len(all)-1]; key {
		case "HEAD":
			last.head = value
		case "branch":
			last.branch = strings.TrimPrefix(value, heads)
		case "locked":
			last.locked = true
		}
	}
	return all
}

// checkBranch refuses what could not be made or checked out as a branch here.
func (r repo) checkBranch(branch string) error {
	if _, err := r.run("rev-parse", "--git-dir"); err != nil {
		return api.Errorf(api.CodeConflict, "%v. Without a repository, leave out --branch and --worktree", err)
	}
	if _, err := r.run("check-ref-format", heads+branch); err != nil || strings.HasPrefix(branch, "-") || branch == "HEAD" {
		return api.Errorf(api.CodeInvalid, "%.70q cannot be a branch's name. Choose another, such as feat/x", branch)
	}
	if !r.has("HEAD") {
		return api.Errorf(api.CodeConflict, "%s has no commit yet, so there is nothing to branch from. Commit first, or launch in the current checkout", r.dir)
	}
	return nil
}

// remoteOf gives the one remote's branch with this name, or "".
func (r repo) remoteOf(branch string) string {
	if refs := strings.Fields(r.ask("for-each-ref", "--format=%(refname)", "refs/remotes/*/"+branch)); len(refs) == 1 && strings.HasSuffix(refs[0], "/"+branch) {
		return refs[0]
	}
	return ""
}
