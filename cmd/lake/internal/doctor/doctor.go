// Package doctor checks a machine, and says what would mend each thing that is wrong.
// It works when the node cannot start.
package doctor

import (
	"context"
	"fmt"

	"github.com/lake-terminal/lake/cmd/lake/internal/install"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// The verdicts. Only a problem fails the run.
const (
	OK      = "ok"
	Warning = "warning"
	Problem = "problem"
)

// Finding is the result of one check.
type Finding struct {
	Check   string `json:"check"`
	Verdict string `json:"verdict"`
	Detail  string `json:"detail"`
	// Fix is a command, for anything but OK.
	Fix api.Optional `json:"fix"`
}

// Report is all of them.
type Report struct {
	Problems int       `json:"problems"`
	Findings []Finding `json:"findings"`
	// Identity is who this process is taken for.
	Identity api.Attribution `json:"identity"`
}

// Options say what to look at.
type Options struct {
	Machine install.Machine
	Node    wiring.Options
	// Full adds the checks that are slow, or that run other programs.
	Full bool
}

type exam struct {
	Options
	Report
	layout   home.Layout
	settings config.Config
	// node is nil if it cannot be reached.
	node *wiring.Client
}

// Run performs every check.
func Run(ctx context.Context, opts Options) Report {
	e := &exam{Options: opts, layout: home.At(opts.Machine.Home)}
	// Files come before the node, which would mend some faults unseen as it starts.
	for _, check := range []func(context.Context){
		e.host, e.permissions, e.fileSystem, e.configuration, e.database, e.reachNode, e.holders,
		e.backends, e.shell, e.logout, e.agents, e.installation, e.hosts, e.identity,
	} {
		check(ctx)
	}
	return e.Report
}

func (e *exam) find(verdict, check, fix, format string, args ...any) {
	if verdict == Problem {
		e.Problems++
	}
	e.Findings = append(e.Findings, Finding{Check: check, Verdict: verdict, Detail: fmt.Sprintf(format, args...), Fix: api.Optional(fix)})
}

func (e *exam) ok(check, format string, args ...any) { e.find(OK, check, "", format, args...) }

// command quotes words for the user to paste.
func command(words ...string) string { return shell.Posix.Text(api.CommandLine{Args: words}) }

func edit(path string) string { return "${EDITOR:-vi} " + command(path) }
