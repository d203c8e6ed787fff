package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/skip2/go-qrcode"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/desktop"
	"github.com/lake-terminal/lake/hub/web"
	"github.com/lake-terminal/lake/hub/web/voice"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/transport/api"
)

const usualWebPort = 5255

func (a *app) web(ctx context.Context) error {
	offer := web.Site{Secret: rand.Text(), ReadOnlySecret: rand.Text()}
	port, err := a.line.count("--port", 65535)
	if err == nil && a.line.has("--public-url") {
		offer.PublicURL, err = web.PublicOrigin(a.line.options["--public-url"])
	}
	if err != nil {
		return err
	}
	listener, unbound := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", cmp.Or(port, usualWebPort)))
	if unbound != nil && port == 0 {
		listener, unbound = net.Listen("tcp4", "127.0.0.1:0")
	}
	if unbound == nil {
		defer func() { _ = listener.Close() }()
		offer.Port = listener.Addr().(*net.TCPAddr).Port
	}
	switch site, err := a.node.Dashboard(ctx, offer); {
	case err != nil:
		return err
	case site.Port == 0:
		return fmt.Errorf("cannot serve the dashboard: %w. Choose another --port", unbound)
	case site == offer:
		return a.serveWeb(ctx, site, listener)
	case port != 0 && port != site.Port, offer.PublicURL != "" && offer.PublicURL != site.PublicURL:
		return fmt.Errorf("a dashboard already runs at %s, with another --port or --public-url. End that lake --web first", site.Origins()[0])
	default:
		return a.announce(site)
	}
}

func (a *app) serveWeb(ctx context.Context, site web.Site, listener net.Listener) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{
		Handler:           &web.Server{Site: site, Service: a.service, Bystander: a.node.Bystander(), Env: a.Env, Umask: console.Umask(), Voice: a.transcriber},
		ReadHeaderTimeout: 30 * time.Second,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := a.announce(site); err != nil {
		return err
	}
	if a.OutIsTerminal {
		a.say("anyone with that link has %s. Ctrl-C ends the dashboard, and no session", map[bool]string{true: "a view of every session", false: "your shell"}[a.line.has("--read-only")])
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// signIn is the JSON of --web.
type signIn struct {
	URL       string       `json:"url"`
	PublicURL api.Optional `json:"public_url"`
	ReadOnly  bool         `json:"read_only"`
}

func (a *app) announce(site web.Site) error {
	links := signIn{ReadOnly: a.line.has("--read-only")}
	if links.URL = site.Link(site.Origins()[0], links.ReadOnly); site.PublicURL != "" {
		links.PublicURL = api.Optional(site.Link(site.PublicURL, links.ReadOnly))
	}
	if a.OutIsTerminal && !a.line.has("--no-open") {
		a.browse(links.URL)
	}
	return show(a, links, nil, func(signIn) error {
		if links.PublicURL == "" {
			return a.printf("%s\n", links.URL)
		}
		err := a.printf("%s\n%s\n", links.URL, links.PublicURL)
		if code, tooLong := qrcode.New(string(links.PublicURL), qrcode.Low); tooLong == nil {
			a.drawCode(code.ToSmallString(false))
		}
		return err
	})
}

// browse opens a link through a private file, since other users can read a command line.
func (a *app) browse(link string) (opened bool) {
	layout, err := home.Prepare("")
	page := filepath.Join(layout.State, "dashboard.html")
	if err != nil || os.WriteFile(page, fmt.Appendf(nil, `<meta http-equiv="refresh" content="0;url=%s">`, html.EscapeString(link)), 0o600) != nil {
		return false
	}
	return desktop.Here(a.Env).Browse((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(page), "/")}).String()) == nil
}

// transcriber reads the settings afresh, so that a change needs no restart. Another
// machine's project has no say in what runs here.
func (a *app) transcriber(ctx context.Context, ref string) (none voice.Transcriber, err error) {
	settings, err := loadSettings()
	s, unknown := a.service.Get(ctx, api.SessionRef{Session: ref})
	if err = cmp.Or(err, unknown); err != nil {
		return none, err
	}
	chosen := settings.Voice
	if host, _ := api.SplitRef(s.Ref); host == "" && s.Project != nil {
		file := config.LoadProject(*s.Project)
		project, err := a.service.Project(ctx, api.ProjectRequest{Project: *s.Project})
		if err = cmp.Or(file.Err, err); err != nil {
			return none, err
		}
		if file.Voice.Named() && (!project.Trusted || string(project.Digest) != file.Digest) {
			return none, api.Errorf(api.CodeUnconfirmed, "this project's %s names a transcriber, and is not trusted. Read it with: lake --trust %s", config.ProjectFile, project.Name)
		}
		chosen = chosen.Under(file.Voice)
	}
	if !chosen.Named() {
		return none, api.Errorf(api.CodeUnsupported, `no transcriber is set up. In config.jsonc, add "voice": {"command": "whisper-cli -m MODEL -otxt -f -"}, or "voice": {"endpoint": "URL"}`)
	}
	return voice.Transcriber(chosen), nil
}

// drawCode gives a QR code its own colours, so that it scans on a light terminal too.
func (a *app) drawCode(code string) {
	for line := range strings.Lines(code) {
		if line = strings.TrimSuffix(line, "\n"); a.Colour() {
			line = "\x1b[97;40m" + line + "\x1b[m"
		}
		_, _ = fmt.Fprintln(a.Err, line)
	}
}
