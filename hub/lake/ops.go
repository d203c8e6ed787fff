package lake

import (
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// nodeInfo is what a node says of its process.
type nodeInfo struct {
	PID   int             `json:"pid"`
	Build transport.Hello `json:"build"`
}

type stopRequest struct {
	// PID, if set, is the node that is meant. Any other stays.
	PID int `json:"pid,omitempty"`
	// Restart says that the caller is about to start another.
	Restart bool `json:"restart,omitempty"`
}

// The operations on a node's process, for its owner's local clients.
var (
	opInfo   = transport.Op[api.None, nodeInfo]{Name: "node.info", Right: transport.Admin}
	opStop   = transport.Op[stopRequest, api.None]{Name: "node.stop", Right: transport.Admin}
	opLocate = transport.Op[api.SessionRef, string]{Name: "node.locate", Right: transport.Admin}
)
