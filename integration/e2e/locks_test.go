//go:build linux

package e2e_test

import (
	"fmt"
	"os"
	"testing"
)

// Without its lock, the node would have its log deleted under it by any other program
// that opens and closes lake.db.
func TestTheNodeKeepsItsLockOnTheDatabase(t *testing.T) {
	l := machine(t)
	session := l.Create()
	for _, pid := range []int{l.NodePID(), *session.HolderPID} {
		for fd := range 3 {
			path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", pid, fd))
			if path == "" || fd > 0 && path != os.DevNull {
				t.Errorf("descriptor %d of %d is %q, where SQLite could be given it", fd, pid, path)
			}
		}
	}
}
