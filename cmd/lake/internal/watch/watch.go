// Package watch is the dashboard in a terminal.
package watch

import (
	"context"
	"errors"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/live"
	"github.com/lake-terminal/lake/transport/api"
)

// Errand is something that needs the whole terminal.
type Errand int

// The errands. The zero value is to quit.
const (
	Attach Errand = iota + 1
	View
	New
	Launch
	Resume
)

// Options describe a dashboard.
type Options struct {
	// Service does what a person asks. Bystander is the same node, but does not start
	// one that has been stopped.
	Service, Bystander api.Service
	Console            *console.Console
	// Do runs an errand, for the selected session.
	Do func(context.Context, Errand, api.Session) error
}

// The messages that a dashboard gets from the node.
type (
	outage  struct{}
	picture struct {
		ref string
		live.Picture
	}
	// report is the text of a page, and remark is how an action went.
	report struct {
		page  page
		lines []string
	}
	remark struct {
		text   string
		failed bool
	}
)

// Run returns when the person quits. It comes back, as it was, after each errand.
func Run(ctx context.Context, opts Options) error {
	opts.Console.Share(ctx)
	for m := newModel(opts); ; {
		if err := m.run(ctx); err != nil || m.errand == 0 || ctx.Err() != nil {
			return err
		}
		selected, _ := m.selected()
		if err := opts.Do(ctx, m.errand, selected); err != nil {
			m.remark = remark{err.Error(), true}
		}
	}
}

func profile(c *console.Console) colorprofile.Profile {
	switch {
	case !c.OutIsTerminal:
		return colorprofile.NoTTY
	case !c.Colour():
		return colorprofile.ASCII
	}
	return colorprofile.Env(c.Env)
}

func (m *model) run(ctx context.Context) error {
	seized, err := m.Console.Terminal.Seize()
	if err != nil {
		return err
	}
	defer seized.Release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	size := m.Console.Terminal.Size()
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(seized.In), tea.WithOutput(console.Lines(seized.Out)), tea.WithoutSignalHandler(),
		tea.WithEnvironment(m.Console.Env), tea.WithColorProfile(profile(m.Console)), tea.WithWindowSize(size.Cols, size.Rows), tea.WithFPS(40))
	m.ctx, m.send, m.size, m.errand, m.following, m.fetching = ctx, program.Send, size, 0, map[string]func(){}, false
	go live.Status(ctx, m.Bystander, func(s api.Status) { program.Send(s) }, func(error) { program.Send(outage{}) })
	go func() {
		for {
			select {
			case size := <-seized.Resized:
				program.Send(tea.WindowSizeMsg{Width: size.Cols, Height: size.Rows})
			case <-ctx.Done():
				return
			}
		}
	}()
	if _, err := program.Run(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Once prints one frame, as tall as it needs to be for every session.
func Once(ctx context.Context, opts Options, cols int) error {
	status, err := opts.Service.Status(ctx, api.StatusRequest{})
	if err != nil {
		return err
	}
	m := newModel(opts)
	m.take(status)
	m.size = api.Size{Cols: cols, Rows: max(len(m.nav.Lines(api.Size{Cols: cols, Rows: 4 * len(status.Sessions)}))+len(status.Hosts)+3, 24)}
	if s, found := m.selected(); found {
		m.pictures[s.Ref], _, _ = live.Look(ctx, opts.Service, s.Ref, "") // a failure is the picture's note
	}
	lines := m.frame()
	_, err = io.WriteString(&colorprofile.Writer{Forward: opts.Console.Out, Profile: profile(opts.Console)}, strings.Join(lines[:len(lines)-1], "\n")+"\n")
	return err
}

func newModel(opts Options) *model {
	return &model{Options: opts, pictures: map[string]live.Picture{}, nav: tui.Navigator{Colour: true, Home: opts.Console.Home()}}
}
