//go:build linux

package agents

import (
	"slices"

	"github.com/lake-terminal/lake/transport/api"
)

// untold stands for an exit code of null.
const untold = -1

// is reports whether Lake names this conversation.
func (c *conversation) is(a *api.Agent) bool {
	return a != nil && a.Provider == c.provider && a.Session != nil && *a.Session == c.id()
}

// ran expects the conversation to have one command with this text, which has ended
// with one of the codes.
func (c *conversation) ran(source api.CommandSource, text string, codes ...int) api.Command {
	m := c.on
	m.T.Helper()
	var all, found []api.Command
	settled := false
	defer func() {
		if !settled {
			m.T.Logf("history: %s", encode(all))
		}
	}()
	m.Until(c.provider+" has ended "+text, func() bool {
		all = m.History()
		found = slices.DeleteFunc(slices.Clone(all), func(row api.Command) bool { return row.Text != text || !c.is(row.Agent) })
		return len(found) > 0 && found[0].State != api.CommandRunning
	})
	settled = true
	code := untold
	if found[0].ExitCode != nil {
		code = *found[0].ExitCode
	}
	if len(found) != 1 || found[0].Source != source || !slices.Contains(codes, code) {
		m.T.Errorf("want one command from %s with a code among %v, got %s", source, codes, encode(found))
	}
	return found[0]
}

// ranAlone expects the commands to be in the project, and in one hook session
// that is the conversation's and has ended with the agent.
func (c *conversation) ranAlone(commands ...api.Command) {
	m := c.on
	m.T.Helper()
	id := commands[0].SessionID
	for _, command := range commands {
		if command.SessionID != id || command.Cwd != m.project {
			m.T.Errorf("want it in session %s and %s, got %s", id, m.project, encode(command))
		}
	}
	if s := m.Session(id); s.Backend != api.BackendHook || s.Reconnectable || !c.is(s.Agent) {
		m.T.Fatalf("want a hook session of %s %s, got %s", c.provider, c.id(), encode(s))
	}
	m.Until(c.provider+"'s session ends", func() bool { return !m.Session(id).State.Live() })
}

// recorded expects history to have no commands beyond those that a test checked.
func (m *machine) recorded(count int) {
	m.T.Helper()
	if all := m.History(); len(all) != count {
		m.T.Errorf("want %d commands, got %s", count, encode(all))
	}
}

func (m *machine) storedNoSecret() {
	m.T.Helper()
	for _, secret := range []string{prompt, farewell, dummyKey} {
		if paths := m.Files(secret); len(paths) > 0 {
			m.T.Errorf("%q is in %q", secret, paths)
		}
	}
}
