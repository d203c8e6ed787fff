package keys

import (
	"bytes"
	"strings"
	"testing"
)

func TestNamesGiveTheTerminalsBytes(t *testing.T) {
	for name, want := range map[string][3]string{
		// As usual, with application cursor keys, and with kitty's protocol.
		"Enter":   {"\r", "\r", "\r"},
		"escape":  {"\x1b", "\x1b", "\x1b"},
		"C-c":     {"\x03", "\x03", "\x1b[99;5u"},
		"^C":      {"\x03", "\x03", "\x1b[99;5u"},
		`C-\`:     {"\x1c", "\x1c", "\x1b[92;5u"},
		"C-Space": {"\x00", "\x00", "\x1b[32;5u"},
		"M-x":     {"\x1bx", "\x1bx", "\x1b[120;3u"},
		"M--":     {"\x1b-", "\x1b-", "\x1b[45;3u"},
		"S-Enter": {"\r", "\r", "\x1b[13;2u"},
		"Up":      {"\x1b[A", "\x1bOA", "\x1b[A"},
		"C-S-Up":  {"\x1b[1;6A", "\x1b[1;6A", "\x1b[1;6A"},
		"BTab":    {"\x1b[Z", "\x1b[Z", "\x1b[Z"},
		"F1":      {"\x1bOP", "\x1bOP", "\x1bOP"},
		"S-F5":    {"\x1b[15;2~", "\x1b[15;2~", "\x1b[15;2~"},
		"PgDn":    {"\x1b[6~", "\x1b[6~", "\x1b[6~"},
		"é":       {"é", "é", "é"},
	} {
		key, err := Parse(name)
		for i, encoding := range []Encoding{{}, {AppCursor: true}, {Kitty: true}} {
			if got := string(key.Bytes(encoding)); err != nil || got != want[i] {
				t.Errorf("%s with %+v: got %q, %v; want %q", name, encoding, got, err, want[i])
			}
		}
	}
	for name, hint := range map[string]string{"Escpe": "Escape", "": "--send", "hello world": "--send", "C-": "tmux", "F13": "F1"} {
		if _, err := Parse(name); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestReportsAreNotKeys(t *testing.T) {
	for _, report := range []string{"\x1b[I", "\x1b[<0;3;4M", "\x1b[?62;4c", "\x1b[12;40R", "\x1b[0n", "\x1b]11;rgb:0/0/0\x1b\\", "\x1bP>|kitty\x1b\\", "\x1b[97;1:3u", "\x1b[57442;5u"} {
		if token, whole := Split([]byte(report + "x")); !whole || string(token) != report || !token.IsReport() {
			t.Errorf("%q is split as %q", report, token)
		}
	}
	for key, legacy := range map[string]string{"\x1b[A": "\x1b[A", "\x1b[92;69u": "\x1c", "\x1b[27;5;100~": "\x04", "\x1b[91:123;1:2u": "[", "日": "日", "\x1b]": "\x1b]"} {
		if token, _ := Split([]byte(key)); token.IsReport() || token.Legacy() != legacy {
			t.Errorf("%q is read as %q", key, token.Legacy())
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte("a\x1b[92;5u\x1b]11;?\a\x1bO\xe6\x97"))
	f.Fuzz(func(t *testing.T, input []byte) {
		for len(input) > 0 {
			token, whole := Split(input)
			if len(token) == 0 || !bytes.HasPrefix(input, token) || !whole && len(token) != len(input) || token.Legacy() == "" {
				t.Fatalf("%q gives %q, %v", input, token, whole)
			}
			input = input[len(token):]
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("C-M-F5")
	f.Fuzz(func(t *testing.T, name string) {
		if key, err := Parse(name); err == nil && len(key.Bytes(Encoding{})) == 0 {
			t.Fatalf("%q sends nothing", name)
		}
	})
}
