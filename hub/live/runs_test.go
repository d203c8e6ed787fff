package live

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

const styled = "a\x1b[1;31mb\x1b[22;38;5;200;48;2;1;2;3mc\x1b[0;8msecret\x1b[28;102;4:3md\n\n\x1b]52;c;x\a\x1b[2Jmore\n"

func TestOnlyStylesAreObeyed(t *testing.T) {
	want := [][]Run{
		{{Text: "a"}, {Text: "b", FG: "1", Bold: true}, {Text: "c", FG: "200", BG: "#010203"}, {Text: "      ", hidden: true}, {Text: "d", BG: "10", Underline: true}},
		{},
		{{Text: "]52;c;x"}, {Text: "2Jmore"}},
	}
	if got := Runs(styled); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzRuns(f *testing.F) {
	f.Add(styled)
	f.Add("\x1b[38;2;999m\x1b[48;5m\xff\u009b")
	colour := regexp.MustCompile(`^(|\d{1,3}|#[0-9a-f]{6})$`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, run := range slices.Concat(Runs(text)...) {
			if strings.ContainsFunc(run.Text, unicode.IsControl) || !colour.MatchString(run.FG) || !colour.MatchString(run.BG) {
				t.Errorf("got %+v", run)
			}
		}
	})
}
