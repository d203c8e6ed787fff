// Package environ reads and changes a list of NAME=value.
//
// It is not part of Lake's Go API.
package environ

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// List is an environment. Of two entries with one name, the later counts.
type List []string

// anyCase is set where names are the same in either case.
var anyCase = runtime.GOOS == "windows"

func names(entry, name string) bool {
	if len(entry) <= len(name) || entry[len(name)] != '=' {
		return false
	}
	return entry[:len(name)] == name || anyCase && strings.EqualFold(entry[:len(name)], name)
}

// Get gives a variable's value, or "".
func (l List) Get(name string) string {
	for _, entry := range slices.Backward(l) {
		if names(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// Home is the user's folder.
func (l List) Home() string { return cmp.Or(l.Get("HOME"), l.Get("USERPROFILE")) }

// Without gives a copy that lacks these variables.
func (l List) Without(unwanted ...string) List {
	return slices.DeleteFunc(slices.Clone(l), func(entry string) bool {
		return slices.ContainsFunc(unwanted, func(name string) bool { return names(entry, name) })
	})
}

// With gives a copy in which a variable has this value.
func (l List) With(name, value string) List { return append(l.Without(name), name+"="+value) }
