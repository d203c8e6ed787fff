package doctor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/install"
	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/transport/api"
)

func (e *exam) agents(ctx context.Context) {
	found := e.Machine.Agents()
	if len(found) == 0 {
		e.ok("agents", "none was found")
	}
	var probed []api.Provider
	if e.Full {
		probed = agent.Installed(ctx, agent.Scrub(e.Machine.Env, true, nil))
	}
	for _, p := range found {
		i := slices.IndexFunc(probed, func(known api.Provider) bool { return known.Name == p.Name })
		switch path := p.Locate(e.Machine.Env); {
		case path == "":
			e.ok("agents", "%s has settings here, but no command on PATH", p.Title)
		case i < 0:
			e.ok("agents", "%s at %s", p.Title, path)
		case probed[i].Version == "":
			e.find(Warning, "agents", command(path, "--version"), "%s at %s tells no version", p.Title, path)
		default:
			e.ok("agents", "%s %s at %s", p.Title, probed[i].Version, path)
		}
	}
}

func (e *exam) installation(context.Context) {
	statuses, err := e.Machine.Status()
	if manifest := filepath.Join(e.layout.Home, install.ManifestName); err != nil {
		e.find(Problem, "install", command("mv", manifest, manifest+".old"), "%v", err)
	}
	for _, s := range statuses {
		fix := "lake --install --with " + s.Component
		forAgents := s.Component == install.Hooks || s.Component == install.MCP
		switch {
		case s.State == install.StateIncomplete:
			e.find(Problem, s.Component, fix, "%s", s.Detail())
		case s.State == install.StateInstalled:
			e.ok(s.Component, "installed, with nothing missing")
		case forAgents && len(s.Problems) > 0:
			e.find(Warning, s.Component, fix, "%s", s.Detail())
		case forAgents && len(s.Outstanding) > 0:
			e.find(Warning, s.Component, fix, "not in %s", strings.Join(s.Outstanding, ", "))
		case forAgents:
			e.ok(s.Component, "no agent lacks it")
		}
	}
}

func (e *exam) identity(ctx context.Context) {
	if e.node != nil {
		e.Identity = e.node.Caller(ctx, nil)
	} else {
		e.Identity = agent.Resolve(agent.Here(e.settings.Agents))
	}
	who := map[api.Initiator]string{api.InitiatorHuman: "a person", api.InitiatorAgent: "an agent", api.InitiatorAutomation: "automation"}[e.Identity.Initiator]
	if e.Identity.Agent != nil {
		who = e.Identity.Agent.Provider
	}
	e.ok("identity", "this process is taken for %s", who)
}
