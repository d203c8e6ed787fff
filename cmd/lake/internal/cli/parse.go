package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/lake-terminal/lake/transport/api"
)

// commandLine is Lake's arguments, read but not yet checked against the sessions.
type commandLine struct {
	action  flag
	options map[string]string
	// rest is what follows an action that takes all that is left.
	rest []string

	// session is the word that an action is for.
	session string
	// words start with the first that is not Lake's own.
	words []string
	// literal is set when the words are surely a command.
	literal bool
}

func usagef(format string, args ...any) error { return api.Errorf(api.CodeInvalid, format, args...) }

type parser struct {
	table []flag
	line  commandLine
}

// parse reads Lake's options, and lets the first other word decide. With
// sessionForm off, that word always starts a command.
func parse(args []string, sessionForm bool) (commandLine, error) {
	p := parser{table: flags(), line: commandLine{options: map[string]string{}}}
	line := &p.line
	words, err := p.readFlags(args)
	if err != nil {
		return *line, err
	}
	if own, after := ownWord(words); own.run != nil && line.action.run == nil && !line.literal {
		line.action = own
		if words, err = p.readFlags(after); err != nil {
			return *line, err
		}
	}
	if line.action.arity == operands {
		if err := p.readOperands(words); err != nil {
			return *line, err
		}
		return *line, line.check()
	}
	line.words = words
	followed := len(words) > 1 && p.find(words[1]).session && !line.has("--name")
	if len(words) > 0 && !line.literal && (line.action.session || sessionForm && followed && line.action.run == nil) {
		line.session = words[0]
		if words, err = p.readFlags(words[1:]); err != nil {
			return *line, err
		}
		if len(words) > 0 {
			return *line, usagef("%q is one word too many. To run something in session %s, use: lake %[2]s --exec CMD", words[0], line.session)
		}
	}
	if line.action.run == nil {
		line.action = attachAction()
	}
	return *line, line.check()
}

// ownWord gives the action that the first words name, if they are Lake's own.
func ownWord(words []string) (action flag, after []string) {
	for _, f := range wordActions() {
		if name := strings.Fields(f.name); slices.Equal(words[:min(len(words), len(name))], name) {
			return f, words[len(name):]
		}
	}
	return action, nil
}

// readOperands takes words and flags in any order. What follows "--" is a command.
func (p *parser) readOperands(args []string) (err error) {
	for len(args) > 0 && !p.line.literal && err == nil {
		p.line.rest = append(p.line.rest, args[0])
		args, err = p.readFlags(args[1:])
	}
	p.line.words = args
	return err
}

func (p *parser) find(word string) flag {
	name, _, _ := strings.Cut(word, "=")
	for _, f := range p.table {
		if f.name == name || f.short != "" && f.short == name {
			return f
		}
	}
	return flag{}
}

// readFlags stops at the first word that is no flag, and gives what is left.
func (p *parser) readFlags(args []string) ([]string, error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		if args = args[1:]; word == "--" {
			p.line.literal = true
			break
		}
		f := p.find(word)
		if f.name == "" {
			return nil, unknownFlag(word, p.table)
		}
		if f.run != nil {
			if first := p.line.action; first.run != nil {
				return nil, usagef("%s and %s do not go together. Run them one after the other", first.name, f.name)
			}
			p.line.action = f
		}
		var err error
		if args, err = p.readValue(f, word, args); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (p *parser) readValue(f flag, word string, args []string) ([]string, error) {
	_, value, joined := strings.Cut(word, "=")
	if joined {
		args = slices.Insert(slices.Clone(args), 0, value)
	}
	value = ""
	switch {
	case f.arity == noValue && joined:
		return nil, usagef("%s takes no value. Give it alone", f.name)
	case f.arity == noValue, f.arity == operands, f.arity == maybeValue && (len(args) == 0 || f.session && !joined && p.find(args[0]).name != ""), f.arity == maybeRest && len(args) == 0:
	case len(args) == 0, f.arity == oneValue && (args[0] == "" || !joined && p.find(args[0]).name != "" && f.name != "--search"):
		return nil, usagef("%s needs a value. Write: %[1]s %s", f.name, f.value)
	case f.arity == theRest, f.arity == maybeRest:
		if len(args) > 1 && args[0] == "--" {
			args = args[1:]
		}
		p.line.rest, args = args, nil
	default:
		value, args = args[0], args[1:]
	}
	if f.list {
		value = p.line.options[f.name] + "," + value
	}
	p.line.options[f.name] = value
	return args, nil
}

// nearestFlag gives the real flag that word is most like, if it is like any.
func nearestFlag(word string, table []flag) (nearest flag) {
	const longest = 32
	name, _, _ := strings.Cut(word, "=")
	name = "--" + strings.TrimLeft(strings.ToLower(name), "-")
	if len(name) > longest || len(name) < 4 {
		return nearest
	}
	least := min(len(name)/3, 3) + 1
	for _, f := range table {
		distance := levenshtein.ComputeDistance(name, f.name)
		if strings.HasPrefix(f.name, name) {
			distance = min(distance, 1)
		}
		if distance < least {
			nearest, least = f, distance
		}
	}
	return nearest
}

func unknownFlag(word string, table []flag) error {
	hint := "See them with: lake -h"
	if f := nearestFlag(word, table); f.name != "" {
		hint = fmt.Sprintf("Did you mean %s?", f.name)
	}
	name, _, _ := strings.Cut(word, "=")
	return usagef("there is no flag %.40s. %s", name, hint)
}

func (l *commandLine) has(name string) bool {
	_, given := l.options[name]
	return given
}

func (l *commandLine) check() error {
	action := l.action
	for _, f := range flags() {
		if l.has(f.name) && f.run == nil && f.name != "--json" && !slices.Contains(action.options, f.name) {
			return usagef("%s does not go with %s. It is for %s", f.name, action.name, strings.Join(takers(f.name), " or "))
		}
	}
	for _, pair := range [][2]string{{"--raw", "--pipe"}, {"--json", "--pipe"}, {"--lines", "--screen"}} {
		if l.has(pair[0]) && l.has(pair[1]) {
			return usagef("%s and %s do not go together. Choose one", pair[0], pair[1])
		}
	}
	takesCommand := !action.session && slices.Contains(action.options, "--shell") || strings.Contains(action.value, "-- ")
	switch {
	case action.session && l.session == "":
		return usagef("%s needs a session. Write: lake SESSION %s", action.name, strings.TrimSpace(action.name+" "+action.value))
	case l.session == "" && len(l.words) > 0 && !takesCommand:
		return usagef("%s takes no word such as %.40q. See what it takes with: lake --help %s", action.name, l.words[0], action.group)
	case l.session != "" && !action.session && action.group != "":
		return usagef("%s is not for one session. See what it takes with: lake --help %s", action.name, action.group)
	}
	return nil
}

func takers(option string) (actions []string) {
	for _, f := range flags() {
		if slices.Contains(f.options, option) {
			actions = append(actions, f.name)
		}
	}
	return actions
}

// command reads words as one argument of shell text, or as an argument list.
func command(words []string) api.CommandLine {
	if len(words) == 1 {
		return api.CommandLine{Text: words[0]}
	}
	return api.CommandLine{Args: words}
}
