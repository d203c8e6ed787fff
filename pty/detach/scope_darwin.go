package detach

import "os/exec"

// ownScope does nothing: a new session is enough to outlive a login here.
func ownScope(*exec.Cmd) {}

// Logout tells what logging out does to detached processes.
func Logout() Fate { return Spared }
