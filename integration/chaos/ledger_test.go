//go:build linux

package chaos

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lake-terminal/lake/pty/proctree"
)

// ledger is what the workload asked for and was told, kept apart from Lake.
type ledger struct {
	mu       sync.Mutex
	commands map[string]*command
	sessions []*session
	current  string
	// wrong are answers that were false when they were given.
	wrong []string
	// midMigration counts the upgrades whose node was killed before its migration was in.
	midMigration int
}

type command struct {
	machine      *machine
	by, during   string
	status       int
	acknowledged bool
}

type session struct {
	machine *machine
	id, by  string
	shell   proctree.ID
	// killed is set before anything is done to end it.
	killed bool
}

func newLedger() *ledger { return &ledger{commands: map[string]*command{}} }

func (l *ledger) with(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

func (l *ledger) during(fault string) { l.with(func() { l.current = fault }) }

func (l *ledger) fault() (name string) {
	l.with(func() { name = l.current })
	return name
}

// ask gives the text of a new command, which ends with its token and notes each run.
func (l *ledger) ask(m *machine, by string, status int) (token, text string) {
	l.with(func() {
		token = fmt.Sprintf("t%dx", len(l.commands))
		l.commands[token] = &command{machine: m, by: by, during: l.current, status: status}
	})
	return token, fmt.Sprintf(`sh -c 'echo $0 >>ran; exit %d' %s`, status, token)
}

// told records Lake's word on a command.
func (l *ledger) told(token string, status *int) {
	l.with(func() {
		c := l.commands[token]
		if c.acknowledged = true; status == nil || *status != c.status {
			l.wrong = append(l.wrong, fmt.Sprintf("%s was not told its status: %+v", token, c))
		}
	})
}

func (l *ledger) live(m *machine) (found []*session) {
	l.with(func() {
		found = slices.DeleteFunc(slices.Clone(l.sessions), func(s *session) bool { return s.killed || s.machine != m })
	})
	return found
}

func (l *ledger) summary() string {
	acknowledged, total := map[string]int{}, 0
	for _, c := range l.commands {
		if c.acknowledged {
			acknowledged[c.by]++
			total++
		}
	}
	return fmt.Sprintf("%d sessions; %d commands asked for, and %d acknowledged: %v; %d nodes killed short of their migration",
		len(l.sessions), len(l.commands), total, acknowledged, l.midMigration)
}
