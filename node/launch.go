package node

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/node/workspace"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// callersEnvironment is what a request's programs are looked up and run with. Another
// machine's caller gets a login here, whose PATH only its shell can tell.
func callersEnvironment(ctx context.Context, given []string) environment {
	if !transport.Caller(ctx).Remote && len(given) > 0 {
		return given
	}
	const mark, wait = "\x01lake-path\x01", 5 * time.Second
	env := loginEnvironment(given)
	if runtime.GOOS == "windows" {
		return env
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	cmd := exec.CommandContext(ctx, env.get("SHELL"), "-l", "-i", "-c", "printf '"+mark+"'; printenv PATH")
	cmd.Env, cmd.WaitDelay = env, time.Second
	detach.FromTerminal(cmd)
	output, _ := cmd.Output() // a shell that does not tell leaves the system's PATH
	if _, path, told := bytes.Cut(output, []byte(mark)); told {
		path, _, _ = bytes.Cut(path, []byte("\n"))
		env.set("PATH", string(path))
	}
	return env
}

// here drops what describes a place on another machine.
func here(ctx context.Context, place *api.Place) {
	if transport.Caller(ctx).Remote {
		place.Cwd = ""
	}
}

// Providers implements api.Workspaces.
func (n *Node) Providers(ctx context.Context, place api.Place) (api.Providers, error) {
	env := callersEnvironment(ctx, place.Env)
	path, _ := env.findShell(n.settings().Shell, "/") // one that is missing is unknown
	return api.Providers{Shell: api.Optional(path), Providers: agent.Installed(ctx, agent.Scrub(env, true, nil))}, nil
}

// Launch implements api.Workspaces.
func (n *Node) Launch(ctx context.Context, req api.LaunchRequest) (launched api.Launched, err error) {
	here(ctx, &req.Place)
	provider := agent.Lookup(strings.ToLower(req.Provider))
	if err := n.checkLaunch(ctx, req, provider); err != nil {
		return launched, err
	}
	env := callersEnvironment(ctx, req.Env)
	words, err := provider.Command(ctx, agent.Scrub(env, true, nil), "")
	if err != nil {
		return launched, err
	}
	create := api.CreateRequest{Name: req.Name, Env: req.Env, Size: req.Size, Umask: req.Umask, Attribution: req.Attribution}
	if create.Shell, err = n.agentsShell(env); err != nil {
		return launched, err
	}
	if _, err := n.plan(ctx, create); err != nil {
		return launched, err
	}
	dialect := shell.DialectOf(create.Shell)
	text := dialect.Text(api.CommandLine{Args: slices.Concat(words, req.Args)})
	if req.Prompt != "" {
		text += " " + strings.Join(provider.Prompt, " ") + " " + dialect.Variable(agent.PromptVariable)
	}

	err = n.workspaces.Prepare(ctx, req, func(p workspace.Prepared) (err error) {
		if p.Setup != "" {
			text = dialect.Text(api.CommandLine{Args: []string{"sh", "-ec", p.Setup}}) + " && touch " + dialect.Quote(p.Marker) + " && " + text
		}
		create.Cwd, create.Command.Text = p.Dir, text
		create.Name = cmp.Or(create.Name, n.unusedName(p.Project.Name, cmp.Or(workspace.Slug(req.Worktree), provider.Name)))
		launched.Warnings = p.Warnings
		launched.Session, err = n.create(context.WithoutCancel(ctx), create, func(spec *holder.Spec) {
			spec.Session.Agent = &api.Agent{Provider: provider.Name, Source: api.EvidenceProcess, State: api.AgentUnknown, Resident: true}
			if req.Prompt != "" {
				spec.Env = append(spec.Env, agent.PromptVariable+"="+req.Prompt)
			}
		})
		return err
	})
	return launched, err
}

func (n *Node) checkLaunch(ctx context.Context, req api.LaunchRequest, provider *agent.Provider) error {
	switch {
	case provider == nil:
		return api.Errorf(api.CodeInvalid, "there is no provider %.40q. Use one of: %s", req.Provider, strings.Join(agent.Names(nil), ", "))
	case req.Prompt != "" && provider.Prompt == nil:
		return api.Errorf(api.CodeUnsupported, "%s takes no first prompt. Launch it without, and then use --send", provider.Title)
	case len(req.Prompt) > api.MaxPromptBytes || strings.ContainsRune(req.Prompt, 0):
		return api.Errorf(api.CodeInvalid, "a prompt is text of at most %d bytes. Put more in a file, and name that", api.MaxPromptBytes)
	case req.Name == "":
		return nil
	}
	if t, err := n.resolve(ctx, req.Name); err == nil && t.live() && t.Session.Label() == req.Name {
		return errNameTaken(req.Name)
	}
	return nil
}

// agentsShell is the usual one, unless Lake cannot run a command in that.
func (n *Node) agentsShell(env environment) (string, error) {
	path, err := env.findShell(n.settings().Shell, "/")
	if err == nil && shell.DialectOf(path) == shell.Other {
		return env.findShell("sh", "/")
	}
	return path, err
}

func (n *Node) unusedName(project, what string) string {
	base := fmt.Sprintf("%.28s-%.28s", project, what)
	name := base
	for i := 2; api.IsSessionID(name) || slices.ContainsFunc(n.followed(), func(t target) bool { return t.live() && t.Session.Label() == name }); i++ {
		name = fmt.Sprint(base, "-", i)
	}
	return name
}

// resumeAgent has a resumed session restart the agent that ran in the old one.
func (n *Node) resumeAgent(ctx context.Context, req *api.CreateRequest, spec *holder.Spec, old api.Session) (note string, err error) {
	provider, env := agent.Lookup(old.Agent.Provider), callersEnvironment(ctx, req.Env)
	conversation := *cmp.Or(old.Agent.Session, new(""))
	unsaved := func(format string, args ...any) error {
		return api.Errorf(api.CodeUnconfirmed, format+". Start %s afresh with: lake %s --resume --fresh", append(args, provider.Title, old.ID)...)
	}
	switch {
	case req.Fresh:
		conversation = ""
	case nearestDir(old.Cwd) != old.Cwd:
		return "", unsaved("the directory of its conversation, %s, is gone", old.Cwd)
	case conversation == "":
		return "", unsaved("Lake never learnt which conversation was in session %s, which takes the agent's hooks", old.Label())
	case !provider.Saved(env, conversation):
		return "", unsaved("the conversation %s is not among the agent's own files", conversation)
	}
	words, err := provider.Command(ctx, agent.Scrub(env, true, nil), conversation)
	if err != nil {
		return "", err
	}
	if shell.DialectOf(req.Shell) == shell.Other {
		if req.Shell, err = n.agentsShell(env); err != nil {
			return "", err
		}
	}
	req.Command.Args, spec.Command.Args = words, words
	spec.Session.Agent = &api.Agent{Provider: provider.Name, Source: api.EvidenceProcess, State: api.AgentUnknown, Resident: true}
	if conversation == "" {
		return " " + provider.Title + " starts afresh.", nil
	}
	spec.Session.Agent.Session = &conversation
	return " " + provider.Title + " resumes its conversation.", nil
}
