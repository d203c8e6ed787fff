package desktop

import (
	"os/exec"
	"testing"
)

func TestEachSystemsTerminalGetsTheWordsAsTheyAre(t *testing.T) {
	onlyKitty := func(program string) (string, error) {
		if program != "kitty" {
			return "", exec.ErrNotFound
		}
		return program, nil
	}
	for system, want := range map[string][2]string{
		"linux": {"kitty", "it's"}, "windows": {"conhost", "it's"}, "darwin": {"osascript", `exec env 'V=a b' /lake 'it'\''s'`},
	} {
		got, err := Desktop{os: system, env: []string{"DISPLAY=:0"}, find: onlyKitty}.terminalCommand([]string{"/lake", "it's"}, "V=a b")
		if err != nil || got[0] != want[0] || got[len(got)-1] != want[1] {
			t.Errorf("%s: %q, %v", system, got, err)
		}
	}
	if _, err := (Desktop{os: "linux", find: onlyKitty}).terminalCommand(nil, ""); err == nil {
		t.Error("there is no display")
	}
}
