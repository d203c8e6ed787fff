package attention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// Rule reads a state from a terminal. Each of its patterns that is set must match.
type Rule struct {
	// State is waiting, working, or done for a terminal that shows no work.
	State string
	// Kind is the episode's, for waiting.
	Kind string
	// Screen is matched against the last rows, and Status against the program's own
	// report of its state.
	Title, Screen, Status *regexp.Regexp
}

// Terminal is what rules are matched against.
type Terminal struct {
	Title, Status, Screen string
	// Secret is set while the terminal takes a line without showing it.
	Secret bool
}

const (
	// lastRows are where a prompt is. Higher up, the same words are only talk of one.
	lastRows = 16
	// questionRows, of at most maxQuestion bytes, are what is quoted of a prompt.
	questionRows, maxQuestion = 10, 1000
)

// Read gives the sign of the first rule that matches.
func Read(rules []Rule, t Terminal) Sign {
	rows := textRows(t.Screen)
	if t.Secret {
		return Sign{api.AgentWaiting, api.EpisodePassword, quote(rows, 1)}
	}
	screen := strings.Join(rows[max(len(rows)-lastRows, 0):], "\n")
	matches := func(pattern *regexp.Regexp, text string) bool { return pattern == nil || pattern.MatchString(text) }
	for _, rule := range rules {
		if !matches(rule.Title, t.Title) || !matches(rule.Status, t.Status) || !matches(rule.Screen, screen) {
			continue
		}
		if rule.State == api.AgentWaiting {
			return Sign{rule.State, rule.Kind, quote(rows, questionRows)}
		}
		return Sign{State: rule.State}
	}
	return Sign{}
}

// textRows drops empty rows, and the lines that boxes are drawn with.
func textRows(screen string) []string {
	rows := strings.Split(screen, "\n")
	for i, row := range rows {
		rows[i] = strings.TrimFunc(row, func(r rune) bool { return r == ' ' || r >= '─' && r <= '╿' })
	}
	return slices.DeleteFunc(rows, func(row string) bool { return row == "" })
}

func quote(rows []string, count int) string {
	text := strings.Join(rows[max(len(rows)-count, 0):], "\n")
	return strings.ToValidUTF8(text[max(len(text)-maxQuestion, 0):], "")
}
