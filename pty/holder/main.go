package holder

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"

	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/transport/api"
)

// Main is a holder's whole life. It reads a Spec from stdin, answers on stdout,
// and returns when the shell has exited and a node has committed its records.
// Its arguments are those after Mode.
func Main(args []string) error {
	detach.ShedSignals()
	if len(args) == 3 && args[1] == PaneMode {
		return pty.RunPane(args[2])
	}
	if len(args) == 3 && args[1] == pipeMode {
		return pty.PassPipe(args[2])
	}
	nudges := make(chan os.Signal, 1)
	signal.Notify(nudges, detach.Nudge)

	var spec Spec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return errors.New("a holder is started by a node, not by hand. Make a session with: lake --new")
	}
	defer func() { _ = os.RemoveAll(spec.Dir) }()
	s, err := open(spec)
	var reply startReply
	if err != nil && !errors.As(err, &reply.Error) {
		reply.Error = &api.Error{Code: api.CodeFailed, Message: err.Error()}
	}
	// If the node has died meanwhile, the next one finds this session by its socket.
	_ = json.NewEncoder(os.Stdout).Encode(reply)
	detach.ReleaseStdout()
	if err != nil {
		return err
	}

	go func() {
		for range nudges {
			_ = s.door.open() // the node nudges again if this fails
		}
	}()
	s.run()
	s.door.close()
	return nil
}
