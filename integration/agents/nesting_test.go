//go:build linux

package agents

import (
	"strings"
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/transport/api"
)

// Codex inherits Claude's variables here, so its shell has both agents'.
func TestCodexStartedByClaudeIsCodex(t *testing.T) {
	isolated(t, []provider{claude, codex}, func(m *machine) {
		ensure := func(file string) string { return "lake --json --ensure > " + file }
		inner := m.prepare(codex, step{command: ensure("inner")})
		outer := m.start(claude, step{command: ensure("outer")}, step{command: inner.script}, step{command: ensure("again")})
		outer.finish()

		ensured := func(c *conversation, file string) string {
			c.ran(api.SourceHook, ensure(file), 0)
			s := rig.Decode[api.Session](m.Lake, read(m.project+"/"+file))
			if !c.is(s.Agent) || s.Initiator != api.InitiatorAgent {
				m.T.Errorf("want a session of %s %s, got %s", c.provider, c.id(), encode(s))
			}
			return s.ID
		}
		if before, nested, after := ensured(outer, "outer"), ensured(inner, "inner"), ensured(outer, "again"); before != after || before == nested {
			m.T.Errorf("Claude got %s and then %s, and Codex %s", before, after, nested)
		}
		outer.ran(api.SourceHook, inner.script, 0)
		m.recorded(4)
	})
}

func TestClaudeInsideASessionUpdatesIt(t *testing.T) { insideASession(t, claude) }

func TestCodexInsideASessionUpdatesIt(t *testing.T) { insideASession(t, codex) }

func insideASession(t *testing.T, p provider) {
	isolated(t, []provider{p}, func(m *machine) {
		seen := make(chan struct{})
		c := m.prepare(p, step{command: succeeds}, step{command: fails, after: seen})
		id := m.Shell("bash")
		c.job = m.Start(id, "--exec", c.script)
		c.await(1)
		var working *api.Agent
		m.Until("the session has a working agent", func() bool {
			working = m.Session(id).Agent
			return working != nil && working.State == api.AgentWorking
		})
		close(seen)
		c.finish()

		if !c.is(working) {
			m.T.Errorf("want %s %s, got %s", c.provider, c.id(), encode(working))
		}
		for _, command := range []api.Command{c.ran(api.SourceHook, succeeds, 0), c.ran(api.SourceHook, fails, 3)} {
			if command.SessionID != id {
				m.T.Errorf("want it in %s, got %s", id, encode(command))
			}
		}
		if all := rig.JSON[[]api.Session](m.Lake, "--list", "--all"); len(all) != 1 || !all[0].State.Live() {
			m.T.Errorf("want only the session that it ran in, still live, got %s", encode(all))
		}
		m.recorded(3)
		m.storedNoSecret()
	})
}

func TestSandboxedCodexIsPointedToMCP(t *testing.T) {
	isolated(t, []provider{sandboxedCodex}, func(m *machine) {
		const lists = "lake --list 2> said"
		c := m.start(sandboxedCodex, step{command: "echo yes > works"}, step{command: lists})
		c.finish()
		if read(m.project+"/works") == "" {
			// Some kernels and containers refuse what it needs, in CI too.
			m.T.Skipf("Codex's sandbox does not work here: %s", read(c.script+".out"))
		}
		if said := read(m.project + "/said"); !strings.Contains(said, "sandbox") || !strings.Contains(said, "MCP") {
			m.T.Errorf("want the sandbox and the MCP tools named, got %q", said)
		}
		c.ran(api.SourceHook, lists, 1)
	})
}
