package detach

import (
	"testing"
	"testing/fstest"
)

func files(texts map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for path, text := range texts {
		root[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func TestLogoutKills(t *testing.T) {
	const main, dropIns = "etc/systemd/logind.conf", "systemd/logind.conf.d/"
	for name, c := range map[string]struct {
		texts map[string]string
		want  bool
	}{
		"systemd's own default":    {nil, true},
		"a distribution's default": {map[string]string{main: "[Login]\n#KillUserProcesses=no\n"}, false},
		"a setting":                {map[string]string{main: "#KillUserProcesses=no\nKillUserProcesses = True\r\n"}, true},
		"a drop-in":                {map[string]string{main: "KillUserProcesses=no", "usr/lib/" + dropIns + "a.conf": "KillUserProcesses=1"}, true},
		"a drop-in that hides one": {map[string]string{"usr/lib/" + dropIns + "a.conf": "KillUserProcesses=1", "etc/" + dropIns + "a.conf": "KillUserProcesses=0"}, false},
	} {
		if logoutKills(files(c.texts)) != c.want {
			t.Errorf("%s should give %v", name, c.want)
		}
	}
}

func FuzzLogoutKills(f *testing.F) {
	f.Add("KillUserProcesses=yes\n=")
	f.Fuzz(func(t *testing.T, text string) {
		if logoutKills(files(map[string]string{"etc/systemd/logind.conf": text + "\nKillUserProcesses=no"})) {
			t.Error("the last setting should win")
		}
	})
}
