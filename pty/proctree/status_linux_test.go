package proctree

import (
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestAPidAloneIdentifiesNothing(t *testing.T) {
	child := exec.Command("sleep", "300")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Wait() }()
	id, _ := Identify(child.Process.Pid)
	defer id.Signal(os.Kill)

	earlier := ID{PID: id.PID, Start: id.Start - 1}
	earlier.Signal(os.Kill)
	if left := (Tree{Roots: []ID{earlier}}).End(0); len(left) > 0 || earlier.Alive() || !id.Alive() {
		t.Fatal("an earlier process with the same pid was taken for this one")
	}
	for name, children := range map[string]func(int) []int{"the kernel's list": childFinder(), "a scan": scanChildren()} {
		if !slices.Contains(children(os.Getpid()), id.PID) {
			t.Errorf("%s misses a child", name)
		}
	}
	if left := (Tree{Roots: []ID{id}}).End(0); len(left) > 0 || id.Alive() {
		t.Error("it should have ended, and a zombie is not alive")
	}
}

func FuzzParseStat(f *testing.F) {
	f.Add("a) Z 9 (b")
	f.Fuzz(func(t *testing.T, name string) {
		parseStat([]byte(name))
		got, ok := parseStat([]byte("5 (" + name + ") R 2 3 4 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 777 0 0\n"))
		if want := (status{parent: 2, group: 3, foreground: -1, start: 777, active: true, name: name}); !ok || got != want {
			t.Errorf("with the name %q: %+v", name, got)
		}
	})
}
