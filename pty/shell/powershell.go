package shell

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lake-terminal/lake/transport/local"
)

// stagePowerShell offers a job on a local socket or named pipe, which .NET reads alike
// on every system. What it sends is a line with the file to run the text through (or
// "exit", if it is just that), a line of variables to set for it, and the text.
func (in *Integration) stagePowerShell(job Job, hazard hazard) (*Stage, error) {
	var through string
	var err error
	if hazard == bareExit {
		through = "exit"
	}
	if hazard == mayExit {
		// An exit in a script file only ends that file.
		through = in.path("eval.ps1")
		err = os.WriteFile(through, []byte(". $global:__lake_block\n"), 0o600)
	}
	listener, deaf := local.Listen(in.path(stagePipe))
	if err = errors.Join(err, deaf); err != nil {
		return nil, fmt.Errorf("cannot stage the command in %s: %w", in.dir, err)
	}
	pagers := noPagers
	if job.Pager {
		pagers = ""
	}
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.WriteString(conn, through+"\n"+pagers+"\n"+job.Text) // fails if the shell has gone
			_ = conn.Close()
		}
	}()
	return &Stage{pipes: pipes{listeners: []io.Closer{listener}}}, nil
}
