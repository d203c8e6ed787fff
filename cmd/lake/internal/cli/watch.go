package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/lake-terminal/lake/cmd/lake/internal/watch"
	"github.com/lake-terminal/lake/transport/api"
)

const groupDashboards = "dashboards"

func dashboardFlags() []flag {
	return inGroup(groupDashboards,
		flag{name: "--watch", run: (*app).watch, options: []string{"--once", "--size"}, help: "show every session, live, in this terminal"},
		flag{name: "--web", run: (*app).web, local: true, options: []string{"--port", "--no-open", "--read-only", "--public-url"},
			help: "serve the dashboard to a browser, and print its sign-in URL"},
		flag{name: "--once", help: "print one frame, and exit"},
		flag{name: "--no-open", help: "do not open a browser"},
		flag{name: "--public-url", value: "URL", arity: oneValue, help: "also answer at a TLS proxy's address, and print a QR code"},
	)
}

func (a *app) watch(ctx context.Context) error {
	opts := watch.Options{Service: a.service, Bystander: a.service, Console: a.Console, Do: a.errand}
	switch size, err := a.size(); {
	case err != nil:
		return err
	case a.line.has("--json"):
		return usagef("--watch is for people. For JSON, use --status and --subscribe")
	case a.line.has("--once"):
		return watch.Once(ctx, opts, size.Clamp().Cols)
	case a.Terminal == nil:
		return errors.New("--watch needs a terminal. For one frame, add --once")
	}
	if a.login == nil {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		opts.Bystander = a.node.Bystander()
	}
	return watch.Run(ctx, opts)
}

// errand does for the dashboard what the command line would.
func (a *app) errand(ctx context.Context, errand watch.Errand, s api.Session) (err error) {
	a.notice, a.line.session = "", ""
	switch errand {
	case watch.Launch:
		err = a.launch(ctx)
	case watch.New:
		req, unusable := a.createRequest()
		err = a.create(ctx, req, unusable, true)
	case watch.Resume:
		a.line.session = s.Ref
		err = a.resume(ctx)
	default:
		err = a.attach(ctx, &s, errand == watch.View)
	}
	if _, left := errors.AsType[exitStatus](err); left {
		return nil
	}
	return err
}
