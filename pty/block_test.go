package pty

import (
	"testing"
	"unicode/utf16"
)

func TestAWindowsEnvironmentIsSortedAndTerminated(t *testing.T) {
	got := string(utf16.Decode(environmentBlock([]string{"b=1", "Path=old", "", "odd", `=C:=C:\`, "A=😀", "PATH=new", "A1=2"})))
	if want := "=C:=C:\\\x00A=😀\x00A1=2\x00b=1\x00PATH=new\x00\x00"; got != want {
		t.Errorf("got %q", got)
	}
	if len(environmentBlock(nil)) != 2 {
		t.Error("an empty block is two NULs")
	}
}
