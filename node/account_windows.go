package node

import (
	"os"

	"golang.org/x/sys/windows"
)

const systemPath = `C:\Windows\System32;C:\Windows\System32\WindowsPowerShell\v1.0`

func accountEnvironment() environment {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token) != nil {
		return os.Environ()
	}
	defer func() { _ = token.Close() }()
	env, err := token.Environ(false)
	if err != nil {
		return os.Environ()
	}
	return env
}

func (e environment) usualShells() []string {
	return []string{"pwsh", "powershell", e.get("ComSpec"), "cmd"}
}
