package lake

import (
	"runtime"

	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Platform is this build of Lake on this machine. Each host's own is in the status.
type Platform struct {
	Version, OS, Arch string
	// Schema is the version of the JSON, and DatabaseSchema that of lake.db.
	Schema, DatabaseSchema int
	Capabilities           []string
}

// Describe looks at this machine. It needs no node.
func Describe() Platform {
	return Platform{
		Version: transport.Self().Version, OS: runtime.GOOS, Arch: runtime.GOARCH,
		Schema: api.Schema, DatabaseSchema: store.Version(), Capabilities: node.Capabilities(),
	}
}

// Processes gives a live process and its descendants, parents first. Their arguments
// are not redacted.
func Processes(pid int) []api.Process {
	root, _ := proctree.Identify(pid)
	return proctree.Tree{Roots: []proctree.ID{root}, Foreground: proctree.Foreground(pid)}.Processes()
}
