package proctree

import "golang.org/x/sys/unix"

// BootID differs after each boot. It is "" if the system does not tell.
func BootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// stateZombie is SZOMB in sys/proc.h.
const stateZombie = 5

func statusOf(pid int) (status, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid {
		return status{}, false
	}
	return status{
		parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid),
		start: info.Proc.P_starttime.Nano(), zombie: info.Proc.P_stat == stateZombie,
		terminal: info.Eproc.Tdev != -1, foreground: int(info.Eproc.Tpgid),
		name: unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, true
}

func childFinder() func(pid int) []int { return scanChildren() }
