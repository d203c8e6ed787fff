package proctree

import (
	"slices"
	"testing"
)

func TestAReusedPidInheritsNoChildren(t *testing.T) {
	children := childrenIn(map[int]status{10: {parent: 1, start: 500}, 11: {parent: 10, start: 100}, 12: {parent: 10, start: 600}})
	if got := children(10); !slices.Equal(got, []int{12}) {
		t.Errorf("got %v", got)
	}
}
