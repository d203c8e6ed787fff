package qualify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// sharedSession is a person's, in which every actor runs a command.
const sharedSession = "shared"

// deed is a command that an actor runs, or says that it ran.
type deed struct {
	text   string
	code   int
	source api.CommandSource
}

func (a actor) deeds() []deed {
	text := func(code int) string { return fmt.Sprintf("sh -c 'exit %d' %s", code, a.conversation) }
	deeds := []deed{{text(5), 5, api.SourceExec}, {text(6), 6, api.SourceProcess}}
	if a.provider != "" {
		deeds = append(deeds, deed{text(0), 0, api.SourceHook}, deed{text(3), 3, api.SourceHook})
	}
	return deeds
}

// script is all that an actor does. With a call open, it prints a line and waits
// for the end of stdin, so that many can be held at work together.
func (a actor) script(cwd, transcript string) string {
	var out strings.Builder
	quote := shell.Posix.Quote
	fill := func(text string, d deed) string {
		dir, _ := json.Marshal(cwd) // a string cannot fail
		file, _ := json.Marshal(transcript)
		return quote(strings.NewReplacer(
			"<session>", a.conversation, "<cwd>", string(dir), "<transcript>", string(file),
			"<call>", fmt.Sprint(a.conversation, "-call-", d.code), "<command>", d.text, "<code>", strconv.Itoa(d.code),
		).Replace(text))
	}
	lake := func(env []string) string {
		words := "env"
		for _, entry := range env {
			words += " " + fill(entry, deed{})
		}
		return words + " lake"
	}
	hook := func(payload string, d deed) {
		if payload != "" {
			// A here-document is whole before the hook starts, however busy the machine.
			fmt.Fprintf(&out, "payload=%s\n%s --hook %s <<END\n$payload\nEND\n", fill(payload, d), lake(a.hookEnv), cmp.Or(a.hookName, a.provider))
		}
	}
	finish := func(payload string, d deed) {
		if a.transcript != "" {
			fmt.Fprintf(&out, "echo %s >>%s\n", fill(a.transcript, d), quote(transcript))
		}
		hook(payload, d)
	}

	deeds := append(a.deeds(), deed{}, deed{})
	exec, run, succeeds, fails := deeds[0], deeds[1], deeds[2], deeds[3]
	hook(a.start, deed{})
	hook(a.before, succeeds)
	out.WriteString("echo; read -r _\n")
	fmt.Fprintf(&out, "%s %s --timeout 5m --exec %s >&2\n", lake(a.shellEnv), sharedSession, quote(exec.text))
	fmt.Fprintf(&out, "%s --run %s\n", lake(a.shellEnv), quote(run.text))
	finish(a.success, succeeds)
	hook(a.before, fails)
	finish(a.failure, fails)
	hook(a.end, deed{})
	return out.String()
}
