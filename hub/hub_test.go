package hub

import (
	"bytes"
	"fmt"
	"testing"
)

func TestTheClipboardGuard(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b]52;c;aGk=\a":            "\x1b]59;c;aGk=\a",
		"\x1b]0052;c;?\x1b\\":         "\x1b]0059;c;?\x1b\\",
		"\x1b\x00]5\r2;":              "\x1b\x00]5\r9;",
		"\u009d5522;":                 "\u009d5529;",
		"\x1bPtmux;\x1b\x1b]52;":      "\x1bPtmux;\x1b\x1b]59;",
		"52 \x1b]0;52\a\x1b[52m]52;©": "52 \x1b]0;52\a\x1b[52m]52;©",
	} {
		if got := string(new(clipboardGuard).filter([]byte(in))); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func FuzzClipboardGuard(f *testing.F) {
	f.Add([]byte("a\x1b]52;c;aGk=\a\u009d52;"), uint8(3))
	f.Fuzz(func(t *testing.T, in []byte, size uint8) {
		whole := new(clipboardGuard).filter(bytes.Clone(in))
		var guard clipboardGuard
		for rest := in; len(rest) > 0; {
			n := min(int(size)+1, len(rest))
			guard.filter(rest[:n])
			rest = rest[n:]
		}
		if !bytes.Equal(in, whole) || bytes.Contains(whole, []byte("\x1b]52;")) {
			t.Errorf("whole it is %q, and in parts %q", whole, in)
		}
	})
}

func FuzzCursor(f *testing.F) {
	f.Add("0123456789ab.7,0123456789abcdef:" + beginning)
	f.Add("0123456789ab.7,")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseCursor(text); err == nil && c.String() != text {
			t.Errorf("%q came back as %q", text, c)
		}
	})
}

func TestACursorForgetsOnlyOldStrangers(t *testing.T) {
	var c cursor
	for i := range 200 {
		c.others = append(c.others, position{fmt.Sprint(i), beginning})
	}
	var present member
	present.NodeID = "0"
	c.prune([]member{present})
	if len(c.others) != maxStrangers+1 || c.others[0].node != "0" || c.others[maxStrangers].node != "199" {
		t.Errorf("left with %v", c.others)
	}
}
