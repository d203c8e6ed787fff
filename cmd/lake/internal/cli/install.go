package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/install"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
)

func installFlags() []flag {
	rows := inGroup("install",
		flag{name: "--install", value: "[plan|status]", arity: operands, run: (*app).install, options: []string{"--preset", "--with", "--without", "--mode", "--yes"},
			help: "set Lake up; plan shows each change and makes none"},
		flag{name: "--uninstall", run: (*app).uninstall, options: []string{"--yes", "--force", "--delete-data"}, help: "take out all that --install put in"},
		flag{name: "--doctor", run: (*app).doctor, options: []string{"--full"}, help: "check this machine, and say how to mend what is wrong"},
		flag{name: "--completion", value: "SHELL", arity: oneValue, run: (*app).completion, help: "print completions for bash, zsh, fish or powershell"},
		flag{name: "--shell-init", value: "SHELL", arity: oneValue, run: (*app).shellInit, help: "print the hooks that record an ordinary terminal's commands"},
		flag{name: "--man", run: (*app).manPage, help: "print this manual as a man page"},
		flag{name: "--preset", value: "NAME", arity: oneValue, help: "minimal, default or full"},
		flag{name: "--with", value: "C,...", arity: oneValue, list: true, help: "add these components"},
		flag{name: "--without", value: "C,...", arity: oneValue, list: true, help: "leave these out, or take them out"},
		flag{name: "--mode", value: "live|copy", arity: oneValue, help: "link to this binary, or copy it"},
		flag{name: "--yes", help: "ask nothing"},
		flag{name: "--delete-data", help: "delete the history, keys and settings too"},
		flag{name: "--full", help: "also check every index, try the shell, and run each agent's --version"},
	)
	for i := range rows {
		rows[i].local, rows[i].offline = true, true
	}
	return rows
}

func machine() (install.Machine, error) {
	m, err := install.Here()
	m.Manual, m.Completion = manPage(), completionScript
	return m, err
}

func (a *app) install(ctx context.Context) error {
	m, err := machine()
	if err != nil {
		return err
	}
	line := &a.line
	req := install.Request{Preset: line.options["--preset"], Mode: line.options["--mode"], With: line.list("--with"), Without: line.list("--without")}
	verb := strings.Join(line.rest, " ")
	if verb == "status" {
		statuses, err := m.Status()
		return show(a, statuses, err, a.printInstalled)
	}
	plan, err := m.Plan(req)
	switch {
	case verb != "" && verb != "plan":
		return usagef("--install takes plan or status, and not %.40q. To choose a component, use: --with NAME", verb)
	case err != nil:
		return err
	case verb == "plan":
		return a.conclude(plan.Report, a.printDiffs)
	case !line.has("--yes") && !a.interactive():
		return usagef("there is no terminal to ask on. See the changes with: lake --install plan, and add --yes to make them")
	case !line.has("--yes"):
		if plan, err = a.wizard(m, req, plan); err != nil {
			return err
		}
	}
	report, err := plan.Apply(ctx)
	if err != nil {
		return err
	}
	if err = a.conclude(report, a.printChanges); err == nil && len(report.Changes) > 0 {
		a.say("done. Restart your agents, and check with: lake --doctor")
	}
	return err
}

func (a *app) printChanges(report install.Report) (err error) {
	for _, c := range report.Changes {
		what := c.Path
		if c.Action == "run" {
			what = strings.Join(c.Commands, "; ")
		}
		err = a.printf("%-6s  %s\n", c.Action, tui.Safe(a.shortenHome(what)))
	}
	return err
}

func (a *app) printDiffs(report install.Report) (err error) {
	for _, c := range report.Changes {
		err = a.printf("%s\n", a.paint(toneBold, "# "+strings.Join(c.Components, ", ")+": "+c.Action+" "+tui.Safe(c.Path)))
		for _, command := range c.Commands {
			err = a.printf("$ %s\n", tui.Safe(command))
		}
		for line := range strings.Lines(c.Diff) {
			parts := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
			for i := range parts {
				parts[i] = tui.Safe(parts[i])
			}
			err = a.printf("%s\n", a.paint(map[byte]tone{'+': toneGood, '-': toneBad, '@': toneFaint}[line[0]], strings.Join(parts, "\t")))
		}
	}
	return err
}

// conclude shows a report, and fails if it has a problem.
func (a *app) conclude(report install.Report, forPeople func(install.Report) error) error {
	err := show(a, report, nil, forPeople)
	if len(report.Changes)+len(report.Problems) == 0 {
		a.say("there is nothing to change")
	}
	for _, note := range report.Notes {
		a.say("%s", note)
	}
	for _, p := range report.Problems {
		a.say("%s", p.Message)
	}
	if len(report.Problems) > 0 {
		return fmt.Errorf("the rest is unaffected. Mend what is named above, and run lake %s again", a.line.action.name)
	}
	return err
}

func (a *app) printInstalled(statuses []install.Status) error {
	t := table{header: []string{"COMPONENT", "STATE", "WHERE"}, toned: 1}
	tones := map[string]tone{install.StateInstalled: toneGood, install.StateIncomplete: toneWarn, install.StateAbsent: toneFaint}
	for _, s := range statuses {
		t.add(tones[s.State], s.Component, s.State, tui.Dash(a.shortenHome(s.Detail())))
	}
	return a.printTable(t, "")
}

// shortenHome writes the home folder as ~ in a line for people.
func (a *app) shortenHome(text string) string {
	if len(a.Home()) < 2 {
		return text
	}
	return strings.ReplaceAll(text, a.Home()+"/", "~/")
}
