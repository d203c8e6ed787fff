package attach

import "syscall"

func onOwnTerminal() *syscall.SysProcAttr { return nil }
