package tui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// The shelves that sessions are on, in their order.
const (
	Active   = "Active"
	Recent   = "Recent"
	Archived = "Archived"
)

// Shelf gives the one that a session is on.
func Shelf(s api.Session) string {
	switch {
	case s.Archived:
		return Archived
	case s.State.Live():
		return Active
	}
	return Recent
}

// Group names a session's project and working copy, after its host if that is another
// machine. It is "" for a local session outside any project.
func Group(s api.Session) string {
	host, _ := api.SplitRef(s.Ref)
	parts := []string{host}
	if s.Project != nil && s.WorkingCopy != nil {
		if parts = append(parts, filepath.Base(*s.Project)); *s.WorkingCopy != *s.Project {
			parts = append(parts, filepath.Base(*s.WorkingCopy))
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " › ")
}

// Arrange orders sessions by shelf, and then by host, project and working copy.
func Arrange(sessions []api.Session) []api.Session {
	shelves := []string{Active, Recent, Archived}
	remote := func(s api.Session) string { host, _ := api.SplitRef(s.Ref); return host }
	return slices.SortedStableFunc(slices.Values(sessions), func(a, b api.Session) int {
		return cmp.Or(slices.Index(shelves, Shelf(a))-slices.Index(shelves, Shelf(b)), cmp.Compare(remote(a), remote(b)), cmp.Compare(Group(a), Group(b)))
	})
}

// Matches reports whether each word of a search is somewhere in a session's description.
func Matches(s api.Session, search string) bool {
	texts := []string{s.Ref, s.Cwd, string(s.State), Group(s)}
	for _, text := range []*string{s.Name, s.Title, s.Command, s.Project, s.WorkingCopy} {
		texts = append(texts, *cmp.Or(text, new("")))
	}
	if s.Agent != nil {
		texts = append(texts, s.Agent.Provider, s.Agent.State, *cmp.Or(s.Agent.Session, new("")))
	}
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(all, word) })
}
