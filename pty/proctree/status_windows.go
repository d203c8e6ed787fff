package proctree

// BootID is "" here, where start times are dates and so differ across boots.
func BootID() string { return "" }

func statusOf(pid int) (status, bool) {
	start, err := handle(pid).CreateTime()
	if err != nil {
		return status{}, false
	}
	parent, err := handle(pid).Ppid()
	return status{parent: int(parent), group: pid, start: start}, err == nil
}

func childFinder() func(pid int) []int { return scanChildren() }
