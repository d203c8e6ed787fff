package wiring

import (
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// nodeInfo is what a node says of its process.
type nodeInfo struct {
	PID        int             `json:"pid"`
	Build      transport.Hello `json:"build"`
	Goroutines int             `json:"goroutines"`
	Greeting   string          `json:"greeting,omitempty"`
}

// Surroundings are what a client has that a node, with no environment of the user's, needs.
type Surroundings struct {
	// AgentSocket is the SSH agent to use for hosts, and Bus the D-Bus session to notify.
	AgentSocket string `json:"agent_socket,omitempty"`
	Bus         string `json:"bus,omitempty"`
	// Display are the variables that a program needs to open a window there.
	Display []string `json:"display,omitempty"`
	// Person is set if one is at a terminal here. The node then dials its hosts, so that
	// it can notify of their agents too.
	Person bool `json:"person,omitempty"`
}

// muxRequest turns a local stream into another machine's connection.
type muxRequest struct {
	Route       string `json:"route"`
	AgentSocket string `json:"agent_socket,omitempty"`
}

type flagRequest struct {
	Session string `json:"session"`
	Reason  string `json:"reason"`
}

type stopRequest struct {
	// PID, if set, is the node that is meant. Any other stays.
	PID int `json:"pid,omitempty"`
	// Restart says that the caller is about to start another.
	Restart bool `json:"restart,omitempty"`
}

// The operations on a node's process, for its owner's local clients.
var (
	opInfo   = transport.Op[Surroundings, nodeInfo]{Name: "node.info", Right: transport.Admin}
	opStop   = transport.Op[stopRequest, api.None]{Name: "node.stop", Right: transport.Admin}
	opMux    = transport.Op[muxRequest, api.None]{Name: "node.mux", Right: transport.Admin}
	opFlag   = transport.Op[flagRequest, api.None]{Name: "node.flag", Right: transport.Admin}
	opRepair = transport.Op[api.None, api.None]{Name: "node.repair", Right: transport.Admin}
	opLocate = transport.Op[api.SessionRef, string]{Name: "node.locate", Right: transport.Admin}
)
