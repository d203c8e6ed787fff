package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport/api"
)

func (a *app) createRequest() (api.CreateRequest, error) {
	options := a.line.options
	req := api.CreateRequest{
		Host: options["--host"], Name: options["--name"], Cwd: options["--cwd"], Shell: options["--shell"], Backend: options["--backend"],
		Login: a.line.has("--login"), Env: a.Env,
	}
	if a.line.session == "" && len(a.line.words) > 0 {
		req.Command = command(a.line.words)
	}
	var err error
	if req.Size, err = a.size(); err != nil {
		return req, err
	}
	// This machine's paths mean nothing on another.
	if host, _ := api.SplitRef(a.line.session); a.login != nil || !wiring.IsLocal(cmp.Or(req.Host, host)) {
		return req, nil
	}
	req.Umask = console.Umask()
	if strings.ContainsRune(req.Shell, filepath.Separator) {
		req.Shell, err = filepath.Abs(req.Shell)
	}
	// A session that is beside or after another starts where that one is.
	if err == nil && !strings.HasPrefix(req.Cwd, "~/") && req.Cwd != "~" && (req.Cwd != "" || a.line.session == "") {
		req.Cwd, err = filepath.Abs(req.Cwd)
	}
	if err != nil {
		return req, errors.New("the current directory is gone. Change to another, or give --cwd a full path")
	}
	return req, nil
}

// size is that of a new session, or zero to leave it to the node.
func (a *app) size() (api.Size, error) {
	switch {
	case a.line.has("--size"):
		return parseSize(a.line.options["--size"])
	case a.Terminal != nil:
		return a.Terminal.Size(), nil
	}
	return api.Size{}, nil
}

// create makes the session in req, unless making req failed with err.
func (a *app) create(ctx context.Context, req api.CreateRequest, err error, thenAttach bool) error {
	if err == nil {
		err = a.fault
	}
	if err != nil {
		return err
	}
	req.Attribution = a.caller(ctx)
	session, err := a.service.Create(ctx, req)
	if err != nil {
		return a.withoutTerminal(ctx, req, err, thenAttach)
	}
	if session.ResumedFrom != nil && req.Resume != "" {
		a.mentionResumed(session)
	}
	if thenAttach {
		return a.attach(ctx, &session, false)
	}
	return show(a, session, nil, func(s api.Session) error { return a.printf("%s\n", s.Ref) })
}

func (a *app) newDetached(ctx context.Context) error {
	req, err := a.createRequest()
	return a.create(ctx, req, err, false)
}

func (a *app) ensure(ctx context.Context) error {
	req, err := a.createRequest()
	req.Ensure = true
	return a.create(ctx, req, err, false)
}

func (a *app) beside(ctx context.Context) error {
	req, err := a.createRequest()
	req.Beside = a.line.session
	return a.create(ctx, req, err, a.interactive())
}

func (a *app) createBeside(ctx context.Context, beside string) (api.Session, error) {
	req := api.CreateRequest{Beside: beside, Env: a.Env, Size: a.Terminal.Size(), Attribution: a.caller(ctx)}
	if a.login == nil {
		req.Umask = console.Umask()
	}
	return a.service.Create(ctx, req)
}
