//go:build linux

package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/transport/api"
)

// settle gives what is still broken once Lake has had time to catch up.
func (w *world) settle() (broken []string) {
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(200 * time.Millisecond) {
		if broken = w.check(); len(broken) == 0 || time.Now().After(deadline) {
			return broken[:min(len(broken), 30)]
		}
	}
}

func (w *world) check() []string {
	broken := slices.Concat(w.ledger.wrong, w.ledger.check(w.box), w.ledger.check(w.hub))
	for _, m := range []*machine{w.hub, w.box} {
		all := strings.Fields(m.sql(`SELECT seq FROM events ORDER BY seq`))
		for i, s := range w.subscribers {
			seen, want := s.seen(m.id), all[min(s.from[m.id], len(all)):]
			if !slices.Equal(seen, want) {
				at := 0
				for at < min(len(seen), len(want)) && seen[at] == want[at] {
					at++
				}
				broken = append(broken, fmt.Sprintf("subscriber %d saw %d of the %d events of host %q, and parts from them at %v, for %v. It said: %s",
					i, len(seen), len(want), m.host, seen[at:min(at+3, len(seen))], want[at:min(at+3, len(want))], tail(s.complaints.String())))
			}
		}
	}
	return broken
}

// check sets one machine against the ledger.
func (l *ledger) check(m *machine) (broken []string) {
	fail := func(format string, args ...any) { broken = append(broken, fmt.Sprintf(format, args...)) }
	if verdict := m.sql(`PRAGMA integrity_check`); verdict != "ok" {
		fail("the integrity check says: %.200s", verdict)
	}
	listed, _ := decode[[]api.Session](m.run("", "--list", "--json").Stdout)
	for _, s := range l.live(m) {
		if !s.shell.Alive() || !slices.ContainsFunc(listed, func(row api.Session) bool { return row.ID == s.id && row.Reconnectable && *row.PID == s.shell.PID }) {
			fail("the %s's session %s died, or is taken for dead (its shell lives: %v)", s.by, s.id, s.shell.Alive())
		}
	}

	statuses, runs := map[string][]string{}, map[string]int{}
	for line := range strings.Lines(m.sql(`SELECT coalesce(exit_code, 'none'), text FROM commands`)) {
		status, text, _ := strings.Cut(strings.TrimSpace(line), "|")
		token := text[strings.LastIndexByte(text, ' ')+1:]
		statuses[token] = append(statuses[token], status)
	}
	for token := range strings.FieldsSeq(read(m.User + "/ran")) {
		runs[token]++
	}
	l.with(func() {
		for token, c := range l.commands {
			what := fmt.Sprintf("the %s's %s, asked for during %q,", c.by, token, c.during)
			switch rows := statuses[token]; {
			case c.machine != m:
			case runs[token] > 1, c.acknowledged && c.by != "hook" && runs[token] != 1:
				fail("%s ran %d times", what, runs[token])
			case len(rows) > 1, c.acknowledged && len(rows) != 1:
				fail("%s is in the history %d times", what, len(rows))
			case c.acknowledged && rows[0] != fmt.Sprint(c.status):
				fail("%s has the status %s, and not %d", what, rows[0], c.status)
			}
		}
	})
	return broken
}
