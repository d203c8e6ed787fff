package holder

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// The process tree is read a few times after each input or command, ever more
// slowly, and then only after output. A quiet session has no timer at all.
const (
	// markedDelay skips the commands that are over at once.
	markedDelay = 80 * time.Millisecond
	// unmarkedDelay is shorter, since here the tree is the only witness.
	unmarkedDelay = 5 * time.Millisecond
	slowestDelay  = 3 * time.Second
	outputDelay   = time.Second
)

// observer reads the session's process tree.
type observer struct {
	timer *time.Timer
	due   time.Time
	// next is the delay after the pending look, or 0 if that is the last.
	next time.Duration

	// shellArgs tell the shell from a program that it has become by exec.
	shellArgs  []string
	replacedBy string
	// private are the processes of private commands.
	private map[proctree.ID]bool
	// reported is the time of the last output that the node knows of.
	reported time.Time
	tidier
}

func (o *observer) shellName(path string) string {
	if o.replacedBy != "" {
		return o.replacedBy
	}
	return filepath.Base(path)
}

// observeSoon starts a round of looks.
func (s *session) observeSoon() {
	delay := markedDelay
	if !s.prompt.Commands || s.prompt.phase == phaseUnmarked || s.commands.marked != nil && s.typing.ahead {
		delay = unmarkedDelay
	}
	s.observer.next = 4 * delay
	s.observeAfter(delay)
}

// observeAfter makes sure of a look within delay.
func (s *session) observeAfter(delay time.Duration) {
	o := &s.observer
	due := time.Now().Add(delay)
	switch {
	case o.timer == nil:
		o.timer = s.after(delay, s.onObserverTimer)
	case o.due.IsZero() || due.Before(o.due):
		o.timer.Reset(delay)
	default:
		return
	}
	o.due = due
}

func (s *session) noticeOutput() {
	if c := s.commands.seen; c != nil && s.terminal.Foreground() != c.group {
		s.observeAfter(0)
	} else if s.observer.due.IsZero() {
		s.observeAfter(outputDelay)
	}
}

func (s *session) onObserverTimer() {
	o := &s.observer
	o.due = time.Time{}
	if s.ended() {
		return
	}
	s.observe()
	s.agent.refresh()
	s.glanceSoon() // a password may be asked for without a word
	s.changed.Broadcast()
	if o.reported != s.lastOut {
		o.reported = s.lastOut
		s.publish()
	}
	switch delay := o.next; {
	case delay > 0 && delay <= slowestDelay:
		o.next *= 4
		s.observeAfter(delay)
	case time.Since(s.lastOut) < outputDelay:
		s.observeAfter(outputDelay)
	case !s.screen.Pack():
		s.observeAfter(markedDelay)
	default:
		o.tidy(len(s.clients.all) > 0)
	}
}

// processes gives the shell, if it still runs, and all else that the session runs.
func (s *session) processes() (shell *api.Process, others []api.Process) {
	for _, p := range s.tree().Processes() {
		if p.PID == s.state.Shell.PID {
			shell = &p
		} else {
			others = append(others, p)
		}
	}
	return shell, others
}

// observe records what has changed in the process tree.
func (s *session) observe() {
	shell, others := s.processes()
	// A tree that cannot be read is not an empty one.
	if shell == nil && !s.state.Shell.Gone() {
		return
	}
	s.conceal(others)
	if !slices.EqualFunc(others, s.state.Session.Processes, sameProcess) {
		s.state.Session.Processes = others
		s.record(Record{Observed: true})
	}
	if shell != nil {
		s.checkShell(*shell)
		s.inferCommand(*shell, others)
	}
}

func sameProcess(a, b api.Process) bool {
	return proctree.IDOf(a) == proctree.IDOf(b) && a.Foreground == b.Foreground && a.PPID == b.PPID && slices.Equal(a.Args, b.Args)
}

// conceal blanks the processes of private commands, and their descendants.
func (s *session) conceal(processes []api.Process) {
	private, pids := map[proctree.ID]bool{}, map[int]bool{}
	for i, p := range processes {
		id := proctree.IDOf(p)
		known := slices.ContainsFunc(s.state.Session.Processes, func(old api.Process) bool { return proctree.IDOf(old) == id })
		if s.observer.private[id] || pids[p.PPID] || !known && s.commands.private() {
			private[id], pids[p.PID] = true, true
			processes[i].Name, processes[i].Args = "", []string{}
		}
	}
	s.observer.private = private
}

// checkShell notices a shell that has replaced itself with one that has no
// integration, and follows the directory of any such shell.
func (s *session) checkShell(process api.Process) {
	o, p := &s.observer, &s.prompt
	replaced := len(process.Args) > 0 && !slices.Equal(process.Args, o.shellArgs)
	// A wrapper script hands Lake's arguments on to the real shell.
	if given := o.shellArgs[min(1, len(o.shellArgs)):]; p.phase == phaseStarting && len(given) > 0 && len(process.Args) > len(given) {
		replaced = !slices.Equal(process.Args[len(process.Args)-len(given):], given)
	}
	if c := s.commands.marked; c != nil && time.Since(c.began) > markedDelay {
		words := strings.Fields(c.Text)
		replaced = replaced || len(words) > 1 && len(words) <= 3 && words[0] == "exec" && !strings.ContainsAny(c.Text, "<>")
	}
	if replaced && shell.IsShell(process.Name) && (p.phase == phaseBusy || p.phase == phaseStarting) {
		p.phase, p.Prompt, o.replacedBy = phaseUnmarked, shell.Prompt{}, process.Name
		s.finishCommand(nil)
	}
	if p.phase != phaseUnmarked {
		return
	}
	if cwd := proctree.Cwd(process.PID); cwd != "" && cwd != s.state.Session.Cwd {
		s.state.Session.Cwd = cwd
		s.record(Record{})
	}
}

// inferCommand takes the foreground job for a command when no mark announced it:
// in a shell that marks none, or in one nested in the session's own.
func (s *session) inferCommand(top api.Process, others []api.Process) {
	group := s.terminal.Foreground()
	if c := s.commands.seen; c != nil && c.group != group {
		s.finishSeen()
	}
	if s.commands.seen != nil || s.commands.private() || s.typing.last.IsZero() || s.prompt.phase == phaseStarting {
		return
	}
	byPID := map[int]api.Process{top.PID: top}
	var stages []string
	var cwd string
	for _, p := range others {
		byPID[p.PID] = p
		parent := byPID[p.PPID]
		unmarked := shell.IsShell(parent.Name)
		if parent.PID == top.PID {
			unmarked = !s.prompt.Commands && s.commands.marked == nil
		}
		switch next := s.observer.next; {
		case !p.Foreground || parent.Foreground || !unmarked:
		case len(p.Args) > 0 && !slices.Equal(p.Args, parent.Args):
			stages = append(stages, shell.Posix.Text(api.CommandLine{Args: p.Args}))
			cwd = proctree.Cwd(parent.PID)
		case next > 0 && next < outputDelay:
			// A child with its parent's arguments has yet to become its command, which
			// a look soon after will see.
			return
		}
	}
	if len(stages) > 0 {
		s.startCommand(api.Command{Text: strings.Join(stages, " | "), Cwd: cwd, Source: api.SourceProcess}, s.typing.enteredBy()).group = group
	}
}

// inFront names the program that has the terminal, if it is not the shell.
func (s *session) inFront() string {
	_, others := s.processes()
	for _, p := range others {
		if p.Foreground {
			return p.Name
		}
	}
	return ""
}
