package screen

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fixtures returns the public test data that matches pattern, or skips the test.
func fixtures(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../../../shared/terminal", pattern))
	if err != nil || len(paths) == 0 {
		t.Skipf("missing ../shared/terminal/%s", pattern)
	}
	return paths
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestScreens(t *testing.T) {
	for _, path := range fixtures(t, "screens/*.in") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := open(t, 80, 25, string(bytes.ReplaceAll(read(t, path), []byte("\n"), []byte("\r\n"))))
			var want strings.Builder
			for row := range strings.Lines(string(read(t, strings.TrimSuffix(path, ".in")+".text"))) {
				want.WriteString(strings.TrimRight(row, " \n") + "\n")
			}
			equal(t, "screen", strings.TrimRight(s.Text(TextOptions{Visible: true}), "\n"), strings.TrimRight(want.String(), "\n"))
			checkRepaint(t, s)
		})
	}
}

func TestRecordings(t *testing.T) {
	for _, path := range fixtures(t, "recordings/*/alacritty.recording") {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var size struct {
				Cols int `json:"columns"`
				Rows int `json:"screen_lines"`
			}
			if err := json.Unmarshal(read(t, filepath.Join(filepath.Dir(path), "size.json")), &size); err != nil {
				t.Fatal(err)
			}
			data := read(t, path)
			whole := open(t, size.Cols, size.Rows, "")
			want := feed(whole, data, func() int { return len(data) })
			random := rand.New(rand.NewPCG(1, 2))
			for _, limit := range []int{1, 7, 500} {
				split := open(t, size.Cols, size.Rows, "")
				equal(t, "steps", feed(split, data, func() int { return 1 + random.IntN(limit) }), want)
				equal(t, "snapshot", string(split.Snapshot(0)), string(whole.Snapshot(0)))
			}
			checkRepaint(t, whole)
			for range 5 {
				cut := random.IntN(len(data))
				live := open(t, size.Cols, size.Rows, string(data[:cut]))
				client := open(t, size.Cols, size.Rows, string(live.Snapshot(0)))
				for rest := data[cut:]; len(rest) > 0; {
					var step Step
					step, rest = live.Next(rest)
					write(client, string(step.Pass))
				}
				equal(t, "after attaching midway", client.Text(TextOptions{Styled: true}), whole.Text(TextOptions{Styled: true}))
			}
		})
	}
}
