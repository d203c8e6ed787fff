package shell

import (
	"slices"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// Quote makes text one word that the shell leaves as it is.
func (d Dialect) Quote(text string) string {
	if d == Fish {
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
	}
	// Never two quotes in a row inside a word, which zsh's RC_QUOTES would misread.
	parts := strings.Split(text, "'")
	for i, part := range parts {
		if part != "" || len(parts) == 1 {
			parts[i] = "'" + part + "'"
		}
	}
	return strings.Join(parts, `\'`)
}

// Text gives a command as shell text, quoting only the arguments that need it.
func (d Dialect) Text(command api.CommandLine) string {
	if len(command.Args) == 0 {
		return command.Text
	}
	words := slices.Clone(command.Args)
	for i, word := range words {
		// A first word with = in it would be an assignment.
		if word == "" || word[0] == '=' || i == 0 && strings.Contains(word, "=") || strings.ContainsFunc(word, isSpecial) {
			words[i] = d.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func isSpecial(r rune) bool {
	plain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_-+=/.,:@", r)
	return !plain
}
