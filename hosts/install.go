package hosts

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// run has a script run there, and gives the line that it prints after "$mark". Its
// ssh may prompt on the caller's terminal.
func run(ctx context.Context, spec api.HostSpec, script string, stdin io.Reader) (string, error) {
	mark := rand.Text()
	cmd := sshCommand(ctx, spec.Target, "mark="+mark+"; "+script, "-a")
	var said, printed lastWords
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &printed, &said
	err := cmd.Run()
	if _, answer, found := strings.Cut(printed.String(), mark); found {
		answer, _, _ = strings.Cut(answer, "\n")
		return strings.TrimSpace(answer), nil
	}
	// Any other status is the script's, so ssh itself has worked.
	const sshFailed = 255
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == sshFailed {
		return "", sshFault(spec, said.String())
	}
	return "", fmt.Errorf("%w: %.300s", err, strings.TrimSpace(said.String()))
}

// Confirm has ssh ask the person at the terminal about a host key that it does not know.
func Confirm(ctx context.Context, spec api.HostSpec) error {
	_, err := run(ctx, spec, `echo "$mark"`, nil)
	return err
}

// Install copies the binary at path to a host, and gives where it is there. The old
// one is replaced by a rename, once the new one has run.
func Install(ctx context.Context, spec api.HostSpec, path string) (string, error) {
	if IsPort(spec) {
		return "", invalidf("%s is a node's own port, which takes no files. Install Lake there by hand, or add it as a target for ssh", spec.Name)
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	uname, err := run(ctx, spec, `echo "$mark $(uname -sm)"`, nil)
	if err != nil {
		return "", err
	}
	platform := strings.NewReplacer(" ", "/", "x86_64", "amd64", "aarch64", "arm64").Replace(strings.ToLower(uname))
	if own := runtime.GOOS + "/" + runtime.GOARCH; platform != own {
		return "", fmt.Errorf("%s is %.40s, and this binary is for %s. Put a build for that platform in ~/.local/bin there", spec.Name, platform, own)
	}
	to := spec.Lake
	if !strings.Contains(to, "/") {
		to = "~/.local/bin/lake"
	}
	script := fmt.Sprintf(`to=%s; new="$to.new$$"; if [ -e "$to" ]; then case $("$to" --version 2>&1 </dev/null) in "lake "*) ;; `+
		`*) echo "$to is another program" >&2; exit 1;; esac; fi; `+
		`mkdir -p "$(dirname "$to")" && cat >"$new" && [ $(wc -c <"$new") -eq %d ] && chmod 755 "$new" && "$new" --version >/dev/null && `+
		`mv -f "$new" "$to" && echo "$mark" || { rm -f "$new"; exit 1; }`, remotePath(to), len(binary))
	if _, err := run(ctx, spec, script, bytes.NewReader(binary)); err != nil {
		return "", fmt.Errorf("cannot install %s on %s (%w). To use another place, give its path to lake --host-add", to, spec.Name, err)
	}
	return to, nil
}
