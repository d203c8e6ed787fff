package pty

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// environmentBlock is an environment as Windows takes it: in UTF-16, sorted by name in
// either case, with a NUL after each entry and another at the end.
func environmentBlock(env []string) []uint16 {
	name := func(entry string) string {
		// The names of the drives' directories start with "=".
		end := strings.Index(entry[min(1, len(entry)):], "=")
		return strings.ToUpper(entry[:end+1])
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return name(entry) == "" || strings.Contains(entry, "\x00") })
	slices.Reverse(env) // of two with one name, the later counts
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	env = slices.CompactFunc(env, func(a, b string) bool { return name(a) == name(b) })
	return utf16.Encode([]rune(strings.Join(env, "\x00") + "\x00\x00"))
}
