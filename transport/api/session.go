package api

import (
	"cmp"
	"strings"
	"time"
)

// SessionState says what a session is doing.
type SessionState string

// The states of a session. The last two are final.
const (
	SessionIdle    SessionState = "idle"
	SessionRunning SessionState = "running"
	SessionExited  SessionState = "exited"
	SessionLost    SessionState = "lost"
)

// Live reports whether the session's shell is still there.
func (s SessionState) Live() bool { return s == SessionIdle || s == SessionRunning }

// The backends. The first three have a terminal that Lake keeps. The others are
// observed, through a program's process or an agent's hooks.
const (
	BackendNative  = "native"
	BackendTmux    = "tmux"
	BackendConPTY  = "conpty"
	BackendProcess = "process"
	BackendHook    = "hook"
)

// DetailNoPTY is the Detail of the error from a machine with no pseudo-terminal to be had.
const DetailNoPTY = "no_pty"

// Initiator says what kind of caller started a session.
type Initiator string

// The kinds of caller.
const (
	InitiatorHuman      Initiator = "human"
	InitiatorAgent      Initiator = "agent"
	InitiatorAutomation Initiator = "automation"
)

// Session is one terminal and what runs in it.
type Session struct {
	ID string `json:"id"`
	// Ref names it in any request: its id, or for another machine's HOST:ID.
	Ref           string       `json:"ref"`
	Name          *string      `json:"name"`
	Host          string       `json:"host"`
	NodeID        string       `json:"node_id"`
	Backend       string       `json:"backend"`
	Reconnectable bool         `json:"reconnectable"`
	State         SessionState `json:"state"`
	// Stale is set when the session's host is unreachable.
	Stale bool `json:"stale"`
	// PID is the shell's. It and HolderPID are nil once the session has ended.
	PID       *int `json:"pid"`
	HolderPID *int `json:"holder_pid"`
	// Processes are those last seen under the shell, without the shell itself.
	Processes []Process `json:"processes"`
	Cwd       string    `json:"cwd"`
	// Project is the path of the main checkout, and WorkingCopy that of the one that Cwd is in.
	Project     *string `json:"project"`
	WorkingCopy *string `json:"working_copy"`
	Shell       string  `json:"shell"`
	Title       *string `json:"title"`
	// Command is the text of the running command.
	Command *string `json:"command"`
	// ExitCode is the shell's, once it has exited.
	ExitCode  *int      `json:"exit_code"`
	Initiator Initiator `json:"initiator"`
	Agent     *Agent    `json:"agent"`
	Attention string    `json:"attention"`
	// Episode is set while Attention is not none.
	Episode  *Episode `json:"episode"`
	Archived bool     `json:"archived"`
	// EndedByReboot is set for a session that was lost when its machine last restarted,
	// until it has been resumed.
	EndedByReboot bool `json:"ended_by_reboot,omitempty"`
	Clients       int  `json:"clients"`
	Size          Size `json:"size"`
	// ResumedFrom is the ended session that this one was started from.
	ResumedFrom  *string    `json:"resumed_from"`
	CreatedAt    time.Time  `json:"created_at"`
	LastOutputAt *time.Time `json:"last_output_at"`
	EndedAt      *time.Time `json:"ended_at"`
}

// Label is what a person calls the session: its name, or else its id, after its
// host if that is another machine.
func (s Session) Label() string {
	host, _ := SplitRef(s.Ref)
	if s.Name != nil {
		return JoinRef(host, *s.Name)
	}
	return JoinRef(host, s.ID)
}

// LiveFirst orders live sessions before ended ones.
func LiveFirst(a, b Session) int {
	rank := map[bool]int{false: 1}
	return rank[a.State.Live()] - rank[b.State.Live()]
}

// NoTerminal is the error for working in a session that Lake only observes, and nil
// for any other.
func (s Session) NoTerminal() error {
	through := map[string]string{BackendHook: "an agent's hooks", BackendProcess: "its process"}[s.Backend]
	if through == "" {
		return nil
	}
	return Errorf(CodeUnsupported, "Lake only observes session %s, through %s, and has no terminal for it. See its commands with: lake --history --session %[1]s", cmp.Or(s.Ref, s.ID), through)
}

// Process is a process that was seen in a session.
type Process struct {
	PID  int      `json:"pid"`
	PPID int      `json:"ppid"`
	Name string   `json:"name"`
	Args []string `json:"args"`
	// Start tells this process from any other with its pid in the same boot.
	// Its unit is the operating system's.
	Start int64 `json:"start"`
	// Foreground is set when the process has the terminal.
	Foreground bool `json:"foreground"`
}

// Size is a terminal's size in cells.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// MaxDimension is the most columns, and the most rows, that a terminal has.
const MaxDimension = 1000

// Clamp brings a size within the limits, taking 80x24 for what is missing.
func (s Size) Clamp() Size {
	if s.Cols <= 0 {
		s.Cols = 80
	}
	if s.Rows <= 0 {
		s.Rows = 24
	}
	return Size{Cols: min(s.Cols, MaxDimension), Rows: min(s.Rows, MaxDimension)}
}

// IsSessionID reports whether word has the shape of a session's id: 8
// lowercase letters and digits, starting with a digit.
func IsSessionID(word string) bool {
	if len(word) != 8 || word[0] < '0' || word[0] > '9' {
		return false
	}
	for _, c := range []byte(word) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'z') {
			return false
		}
	}
	return true
}

// MinIDPrefix is the fewest characters of an id that name its session.
const MinIDPrefix = 4

// SessionRef names one session by id, id prefix or name, after HOST: if it is on
// another machine. A name means its live session, or else the latest that ended.
type SessionRef struct {
	Session string `json:"session"`
}

// CreateRequest describes a new session. Every field is optional.
type CreateRequest struct {
	Host string `json:"host,omitempty"`
	Name string `json:"name,omitempty"`
	// Ensure returns the live session with this name, if there is one. With no
	// name, it returns the one that was ensured for the calling agent's conversation.
	Ensure bool `json:"ensure,omitempty"`
	// Cwd is an absolute path. The default is the home directory.
	Cwd   string `json:"cwd,omitempty"`
	Shell string `json:"shell,omitempty"`
	// Login starts the shell as a login shell.
	Login bool `json:"login,omitempty"`
	// Bare has bash skip the user's own start-up files, so that the environment is just Env.
	Bare    bool   `json:"bare,omitempty"`
	Size    Size   `json:"size,omitzero"`
	Backend string `json:"backend,omitempty"`
	// Command runs in the new shell, which stays afterwards.
	Command CommandLine `json:"command,omitzero"`
	// Env is the caller's environment. It is never stored. A request without
	// one, or from another machine, gets this machine's login environment with
	// only the terminal type and locale taken from Env.
	Env   Words `json:"env,omitempty"`
	Umask *int  `json:"umask,omitempty"`
	// Beside names a session whose directory and PORT the new one takes.
	Beside string `json:"beside,omitempty"`
	// Resume names an ended session whose name, shell, last directory and saved
	// output the new one takes.
	// If an agent ran there, its conversation is restarted. That fails with
	// CodeUnconfirmed if the provider no longer has it, and Fresh then starts a new one.
	Resume string `json:"resume,omitempty"`
	Fresh  bool   `json:"fresh,omitempty"`
	// Attribution is who is asking. Without one, it is a person.
	Attribution *Attribution `json:"attribution,omitempty"`
}

// DescribesTerminal reports whether NAME=value is of the terminal's type or locale,
// which is all of an environment that passes between machines.
func DescribesTerminal(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return name == "TERM" || name == "COLORTERM" || name == "LANG" || strings.HasPrefix(name, "LC_")
}

// ListRequest chooses sessions. Killed sessions are never listed.
type ListRequest struct {
	Host string `json:"host,omitempty"`
	// All adds the sessions that ended more than a day ago.
	All bool `json:"all,omitempty"`
}

// RenameRequest gives a session a new name.
type RenameRequest struct {
	Session string `json:"session"`
	Name    string `json:"name"`
}
