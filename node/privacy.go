package node

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/redact"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// Privacy is privacy.json as it is now. While that file is broken nothing is
// stored, and no text is shown, since what to mask is unknown.
type Privacy struct {
	home string

	mu      sync.Mutex
	file    fs.FileInfo
	current *rules
}

// NewPrivacy follows the privacy.json in home.
func NewPrivacy(home string) *Privacy { return &Privacy{home: home} }

// rules are what a privacy.json asks for. Nil rules mask everything.
type rules struct {
	config.Privacy
	redactor *redact.Redactor
}

func (p *Privacy) rules() (*rules, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	file, _ := os.Stat(filepath.Join(p.home, "privacy.json")) // loading reports what is wrong
	if p.current != nil && config.Unchanged(p.file, file) {
		return p.current, nil
	}
	p.file, p.current = file, nil
	loaded, err := config.LoadPrivacy(p.home)
	if err != nil {
		return nil, err
	}
	p.current = &rules{Privacy: loaded, redactor: redact.New(loaded.Patterns)}
	return p.current, nil
}

// Redact masks the secrets in a line for the log. While privacy.json is broken
// it applies the built-in rules, so that the log can say so.
func (p *Privacy) Redact(text string) string {
	if rules, err := p.rules(); err == nil {
		return rules.text(text)
	}
	return redact.New(nil).Text(text)
}

func (r *rules) text(text string) string {
	if r == nil && text != "" {
		return redact.Mask
	}
	if r == nil {
		return ""
	}
	return r.redactor.Text(text)
}

func (r *rules) optional(text *string) *string {
	if text == nil {
		return nil
	}
	return new(r.text(*text))
}

// live redacts what a session is doing just now.
func (r *rules) live(s api.Session) api.Session {
	s.Title, s.Command, s.Processes = r.optional(s.Title), r.optional(s.Command), r.processes(s.Processes)
	if r != nil {
		s.Cwd, s.Agent, s.Project, s.WorkingCopy = r.text(s.Cwd), r.agent(s.Agent), r.optional(s.Project), r.optional(s.WorkingCopy)
	}
	if s.Episode != nil {
		s.Episode = new(*s.Episode)
		s.Episode.Question = r.optional(s.Episode.Question)
	}
	return s
}

func (r *rules) processes(processes []api.Process) []api.Process {
	processes = append([]api.Process{}, processes...)
	agent.WithoutPrompts(processes)
	for i := range processes {
		p := &processes[i]
		if p.Name = r.text(p.Name); r == nil {
			p.Args = []string{}
		} else {
			p.Args = append([]string{}, r.redactor.Args(slices.Clone(p.Args))...)
		}
	}
	return processes
}

func (r *rules) agent(agent *api.Agent) *api.Agent {
	if agent == nil {
		return nil
	}
	masked := *agent
	masked.Provider, masked.Session = r.text(agent.Provider), r.optional(agent.Session)
	return &masked
}

func (r *rules) attribution(who api.Attribution) api.Attribution {
	who.Agent, who.Evidence = r.agent(who.Agent), slices.Clone(who.Evidence)
	for i := range who.Evidence {
		e := &who.Evidence[i]
		e.Provider, e.Detail = r.text(e.Provider), r.text(e.Detail)
	}
	return who
}

// Observation gives a copy that is fit for the spool. While privacy.json is broken
// its commands and directories are masked whole.
func (p *Privacy) Observation(o api.Observation) api.Observation {
	r, _ := p.rules()
	o.Attribution = cmp.Or(r, &rules{redactor: redact.New(nil)}).attribution(o.Attribution)
	o.Question = r.text(o.Question)
	o.Cwd, o.Transcript, o.Calls = r.text(o.Cwd), r.text(o.Transcript), slices.Clone(o.Calls)
	for i := range o.Calls {
		o.Calls[i].Text = r.text(o.Calls[i].Text)
	}
	return o
}

// change gives a copy that is fit for a disk. Every part of a change that can
// hold a person's text passes through here.
func (r *rules) change(c store.Change) store.Change {
	if c.Session != nil {
		row := *c.Session
		row.Command, row.Processes, row.Agent = nil, nil, r.agent(row.Agent)
		row.Name, row.Title, row.Cwd, row.Shell = r.optional(row.Name), r.optional(row.Title), r.text(row.Cwd), r.text(row.Shell)
		row.Project, row.WorkingCopy = r.optional(row.Project), r.optional(row.WorkingCopy)
		// An agent's title may be its prompt.
		if row.Agent != nil || slices.ContainsFunc(c.Session.Processes, agent.Runs) {
			row.Title = nil
		}
		c.Session = &row
	}
	if c.Command != nil {
		command := *c.Command
		command.Text, command.Cwd, command.Agent = r.text(command.Text), r.text(command.Cwd), r.agent(command.Agent)
		c.Command = &command
	}
	if c.Processes != nil {
		set := *c.Processes
		set.Live = r.processes(set.Live)
		c.Processes = &set
	}
	if c.Event != nil {
		event := *c.Event
		for _, text := range []*string{&event.Data.Name, &event.Data.Cwd, &event.Data.Shell, &event.Data.Text, &event.Data.Reason} {
			*text = r.text(*text)
		}
		event.Data.Agent = r.agent(event.Data.Agent)
		c.Event = &event
	}
	if c.Attribution != nil {
		c.Attribution = &store.Attribution{ID: c.Attribution.ID, Attribution: r.attribution(c.Attribution.Attribution)}
	}
	if c.Output != nil {
		c.Output = r.output(*c.Output)
	}
	return c
}

// redactionMargin is how much more than is kept gets redacted, so that a secret
// which the cut would halve is still seen whole.
const redactionMargin = 16 << 10

func (r *rules) output(saved store.SavedOutput) *store.SavedOutput {
	if !r.PersistOutput {
		return nil
	}
	saved.Text = lastLines(r.text(lastLines(saved.Text, r.OutputLimit+redactionMargin)), r.OutputLimit)
	return &saved
}

// lastLines gives at most limit bytes from the end, in whole lines if it can.
func lastLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if _, whole, _ := strings.Cut(text[len(text)-limit-1:], "\n"); whole != "" {
		return whole
	}
	return strings.ToValidUTF8(text[len(text)-limit:], "")
}
