package detach

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
)

var scopeFlags = []string{"--user", "--scope", "--quiet", "--collect", "--"}

// ownScope moves cmd out of the login's scope, where systemd would end it.
func ownScope(cmd *exec.Cmd) {
	if runner := scopeRunner(); runner != "" {
		cmd.Args = slices.Concat([]string{runner}, scopeFlags, []string{cmd.Path}, cmd.Args[1:])
		cmd.Path = runner
	}
}

// Logout tells what logging out does to detached processes.
func Logout() Fate {
	if _, err := os.Stat("/run/systemd/system"); err != nil || !logoutKills(os.DirFS("/")) {
		return Spared
	}
	if scopeRunner() != "" {
		return Scoped
	}
	return Ended
}

// scopeRunner gives systemd-run's path, if a scope is needed and can be had.
var scopeRunner = sync.OnceValue(func() string {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return ""
	}
	// A process in a service dies with that service, as a CI step's does.
	cgroup, _ := os.ReadFile("/proc/self/cgroup")
	if !logoutKills(os.DirFS("/")) && !strings.HasSuffix(strings.TrimSpace(string(cgroup)), ".service") {
		return ""
	}
	runner, err := exec.LookPath("systemd-run")
	if err != nil || exec.Command(runner, slices.Concat(scopeFlags, []string{"true"})...).Run() != nil {
		return ""
	}
	return runner
})

// logoutKills reads logind's KillUserProcesses. The default is chosen by each
// distribution, which shows it commented out in the main file.
func logoutKills(root fs.FS) bool {
	folders := []string{"usr/lib/systemd", "run/systemd", "etc/systemd"}
	var main string
	dropIns := map[string]string{}
	for _, folder := range folders {
		if _, err := fs.Stat(root, folder+"/logind.conf"); err == nil {
			main = folder + "/logind.conf"
		}
		found, _ := fs.Glob(root, folder+"/logind.conf.d/*.conf")
		for _, file := range found {
			dropIns[path.Base(file)] = file
		}
	}
	files := []string{main}
	for _, name := range slices.Sorted(maps.Keys(dropIns)) {
		files = append(files, dropIns[name])
	}
	byDefault, chosen := "yes", ""
	for _, file := range files {
		text, _ := fs.ReadFile(root, file)
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(line, "=")
			switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
			case "KillUserProcesses":
				chosen = value
			case "#KillUserProcesses":
				if file == main {
					byDefault = value
				}
			}
		}
	}
	if chosen == "" {
		chosen = byDefault
	}
	return slices.Contains([]string{"1", "yes", "y", "true", "t", "on"}, strings.ToLower(chosen))
}
