// Package holder is the process that owns one session: its terminal, screen and
// command boundaries. It needs no node to keep running. It numbers what happens
// and keeps each record until a node has committed it.
//
// A holder outlives upgrades, so the types and operations in this file are only
// ever added to.
//
// This package is not part of Lake's Go API.
package holder

import (
	"path/filepath"
	"time"

	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// The arguments that make Lake's binary a holder, or a node in the background.
const (
	Mode     = "--holder"
	NodeMode = "--node-daemon"
	// After Mode and an id, these make it a part of that session inside tmux.
	PaneMode = "--pane"
	pipeMode = "--pipe"
)

// Spec is all that a new holder is told. It comes through a pipe, because it
// holds an environment.
type Spec struct {
	// Session has the id, name, shell, directory, size and origin.
	Session api.Session `json:"session"`
	// Dir is the session's private folder, for its socket and pipes.
	Dir        string          `json:"dir"`
	Env        api.Words       `json:"env"`
	Umask      *int            `json:"umask"`
	Login      bool            `json:"login"`
	Bare       bool            `json:"bare"`
	Scrollback int             `json:"scrollback"`
	Command    api.CommandLine `json:"command"`
	// Tmux is the path of the tmux that keeps the terminal, if one does.
	Tmux string `json:"tmux,omitempty"`
	// Preface is shown above the shell's first output.
	Preface     string           `json:"preface"`
	By          string           `json:"by"`
	Attribution *api.Attribution `json:"attribution"`
	// Key is handed back in the State.
	Key string `json:"key"`
	// Spared may have been started from the session, but are not its own.
	Spared []proctree.Signature `json:"spared"`
	Node   NodeAddress          `json:"node"`
}

// NodeAddress tells a holder how to bring a crashed node back.
type NodeAddress struct {
	Executable string `json:"executable"`
	Home       string `json:"home"`
	Socket     string `json:"socket"`
}

// SocketIn is where the holder with this folder listens.
func SocketIn(dir string) string { return filepath.Join(dir, "sock") }

// State is a session as its holder sees it. Nothing in it is redacted.
type State struct {
	Session api.Session `json:"session"`
	BootID  string      `json:"boot_id"`
	Shell   proctree.ID `json:"shell"`
	Holder  proctree.ID `json:"holder"`
	Killed  bool        `json:"killed,omitempty"`
	// Port is the PORT that the session started with.
	Port string `json:"port,omitempty"`
	// Key names the conversation that the session was ensured for.
	Key string `json:"key,omitempty"`
	// Driver is the agent that started the running command.
	Driver *api.Agent `json:"driver,omitempty"`
	// Record is the number of the latest record.
	Record int64 `json:"record"`
}

// Report is one message from a holder to its node. Without Record, it only
// brings the live state up to date.
type Report struct {
	State  State   `json:"state"`
	Record *Record `json:"record,omitempty"`
	Glance *Glance `json:"glance,omitempty"`
}

// Glance is the terminal at one moment. Its times count from the holder's start.
type Glance struct {
	At      time.Duration `json:"at"`
	InputAt time.Duration `json:"input_at"`
	Screen  string        `json:"screen"`
	Title   string        `json:"title"`
	Status  string        `json:"status"`
	Alert   string        `json:"alert"`
	// Secret is set while a command reads a line that the terminal does not show.
	Secret bool `json:"secret"`
	// These only ever rise.
	Alerts int64 `json:"alerts"`
	Output int64 `json:"output"`
	Inputs int64 `json:"inputs"`
	Looks  int64 `json:"looks"`
}

// Record is something to commit, with the State that it left. Its number is
// State.Record.
type Record struct {
	Event   *api.Event   `json:"event,omitempty"`
	Command *api.Command `json:"command,omitempty"`
	// Attribution is that of the command, or without one of the session.
	Attribution *api.Attribution `json:"attribution,omitempty"`
	// Observed is set when the session's processes have changed.
	Observed bool `json:"observed,omitempty"`
}

// Directive is one message from a node to a holder.
type Directive struct {
	// Committed lets the holder forget the records up to this number.
	Committed int64 `json:"committed,omitempty"`
	// Agent is one that runs inside the session, and Cwd is where it works.
	Agent *api.Agent `json:"agent,omitempty"`
	Cwd   string     `json:"cwd,omitempty"`
	// Watch turns glances at the terminal on or off.
	Watch *bool `json:"watch,omitempty"`
	// Relisten says that the holder's socket may have been deleted.
	Relisten bool `json:"relisten,omitempty"`
	// Stopping says that the node is leaving on purpose and should stay down.
	Stopping bool `json:"stopping,omitempty"`
	// Restarting says that it is leaving, and that another is about to start.
	Restarting bool `json:"restarting,omitempty"`
}

type endRequest struct {
	Kill bool `json:"kill"`
}

// switchRequest comes from a process on the terminal Device.
type switchRequest struct {
	Device uint64 `json:"device"`
	Target string `json:"target"`
}

// A holder serves these, and the operations of api.Terminals.
var (
	opLink   = transport.Op[NodeAddress, api.None]{Name: "holder.link", Right: transport.Admin}
	opEnd    = transport.Op[endRequest, State]{Name: "holder.end", Right: transport.Admin}
	opRename = transport.Op[api.RenameRequest, State]{Name: "holder.rename", Right: transport.Admin}
	opGlance = transport.Op[api.None, *Glance]{Name: "holder.glance", Right: transport.Admin}
	opSwitch = transport.Op[switchRequest, api.None]{Name: "holder.switch", Right: transport.Admin}
)
