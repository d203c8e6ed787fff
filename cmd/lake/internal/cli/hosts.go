package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const groupHosts = "hosts"

func hostFlags() []flag {
	return inGroup(groupHosts,
		flag{name: "--hosts", run: (*app).hosts, help: "list this machine and the others"},
		flag{name: "--host-add", value: "NAME TARGET [LAKE]", arity: operands, run: (*app).addHost, local: true,
			options: []string{"--relay", "--fingerprint", "--forward-agent", "--clipboard"}, help: "test a host and save it; again, to change its options"},
		flag{name: "--host-remove", value: "NAME", arity: oneValue, run: (*app).removeHost, local: true, help: "forget a host; its sessions live on"},
		flag{name: "--host-install", value: "NAME", arity: oneValue, run: (*app).installHost, local: true, help: "install or upgrade Lake there, by copying this binary"},
		flag{name: "--stdio", run: (*app).stdio, local: true, rescue: true, help: "serve the node on stdin and stdout; a hub runs this through ssh"},
		flag{name: "--relay", help: "show that machine's own hosts too"},
		flag{name: "--fingerprint", value: "FP", arity: oneValue, help: "the host key that a lake:// target must have"},
		flag{name: "--forward-agent", help: "let its sessions use your SSH agent"},
		flag{name: "--clipboard", help: "let its sessions reach your terminal's clipboard"},
	)
}

func (a *app) hosts(ctx context.Context) error {
	all, err := a.service.Hosts(ctx, api.None{})
	return show(a, all, err, a.printHosts)
}

func (a *app) printHosts(all []api.Host) error {
	t := table{header: []string{"HOST", "STATE", "LATENCY", "VERSION", "OS", "SESSIONS", "RUNNING", "NEED YOU", "CAPABILITIES", "ROUTE"}, toned: 1}
	var faults string
	for _, h := range all {
		latency, counts := "-", []string{"-", "-", "-"}
		if h.LatencyMS != nil {
			latency = fmt.Sprintf("%.1fms", *h.LatencyMS)
		}
		if c := h.Counts; c != nil {
			counts = strings.Fields(fmt.Sprint(c.Sessions, c.Running, c.Attention))
		}
		tone := map[string]tone{api.HostOnline: toneGood, api.HostUnreachable: toneBad, api.HostIncompatible: toneBad}[h.State]
		known := func(text api.Optional) string { return tui.Dash(string(text)) }
		t.add(tone, slices.Concat([]string{h.Name, h.State, latency, known(h.Version), known(h.OS)}, counts,
			[]string{tui.Dash(strings.Join(h.Capabilities, ",")), describeRoute(h)})...)
		if h.Error != nil {
			faults += a.paint(toneBad, tui.Safe(h.Name+": "+*h.Error)) + "\n"
		}
	}
	return a.printf("%s%s", a.render(t), faults)
}

func describeRoute(h api.Host) string {
	var parts []string
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	if h.Added != nil {
		add(true, h.Added.Target)
		add(h.Added.Relay, "relay")
	}
	add(h.Local, "this machine, pid "+tui.Or(h.PID))
	add(h.Runner, "runner")
	add(len(h.Via) > 0, "via "+strings.Join(h.Via, "/"))
	add(h.SameAs != "", "the same node as "+h.SameAs)
	return strings.Join(parts, ", ")
}

// mentionAbsent says which hosts a listing of all of them lacks.
func (a *app) mentionAbsent(ctx context.Context) {
	if a.line.has("--host") || a.line.has("--session") || a.line.has("--local-only") {
		return
	}
	all, _ := a.service.Hosts(ctx, api.None{}) // the listing stands without this
	var absent []string
	for _, h := range all {
		if h.State != api.HostOnline && h.SameAs == "" {
			absent = append(absent, h.Name)
		}
	}
	if len(absent) > 0 {
		a.say("this leaves out %s, which cannot be reached. See why with: lake --hosts", tui.Clip(strings.Join(absent, ", "), 200))
	}
}

func (a *app) addHost(ctx context.Context) error {
	line := &a.line
	if len(line.rest) != 2 && len(line.rest) != 3 {
		return usagef("--host-add takes a name and a target. Write: lake --host-add NAME user@host, or NAME lake://host")
	}
	spec := api.HostSpec{
		Name: line.rest[0], Target: line.rest[1], Lake: append(line.rest, "")[2], Fingerprint: line.options["--fingerprint"],
		Relay: line.has("--relay"), ForwardAgent: line.has("--forward-agent"), Clipboard: line.has("--clipboard"),
	}
	if spec.Fingerprint != "" {
		spec.Fingerprint = "SHA256:" + strings.TrimPrefix(strings.Trim(spec.Fingerprint, " =\r\n"), "SHA256:")
	}
	host, err := a.service.AddHost(ctx, spec)
	if unconfirmed, ok := errors.AsType[*api.Error](err); ok && unconfirmed.Code == api.CodeUnconfirmed && a.Terminal != nil {
		if spec.Fingerprint = unconfirmed.Detail; spec.Fingerprint == "" {
			err = hosts.Confirm(ctx, spec)
		} else {
			err = a.ask(fmt.Sprintf("The key of %s is %s.\nIs that what lake --listen prints there?", spec.Target, spec.Fingerprint), spec.Name+" was not added")
		}
		if err == nil {
			host, err = a.service.AddHost(ctx, spec)
		}
	}
	return a.showHost(host, err)
}

// ask gives an error that says what was left undone, unless the answer is yes.
func (a *app) ask(question, undone string) error {
	_, _ = fmt.Fprintf(a.Err, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(a.In).ReadString('\n')
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New(undone)
	}
	return nil
}

func (a *app) showHost(host api.Host, err error) error {
	err = show(a, host, err, func(h api.Host) error {
		if h.State != api.HostOnline || h.SameAs != "" {
			return nil
		}
		return a.printf("%s\n", tui.Safe(fmt.Sprintf("%s is online: Lake %s on %s, with %s. Start one there with: lake --host %[1]s",
			h.Name, h.Version, h.OS, counted(h.Counts.Sessions, "session"))))
	})
	switch {
	case err != nil:
	case host.State == api.HostIncompatible:
		return fmt.Errorf("%s is saved, but cannot be used: %s", host.Name, *host.Error)
	case host.Error != nil:
		a.say("%s is saved, but %s", host.Name, *host.Error)
	case host.SameAs != "":
		a.say("%s is saved. It is the same node as %s, under which its sessions are shown", host.Name, host.SameAs)
	}
	return err
}

func (a *app) removeHost(ctx context.Context) error {
	host, err := a.service.RemoveHost(ctx, api.HostRef{Name: a.line.options["--host-remove"]})
	return show(a, host, err, func(h api.Host) error {
		a.say("removed %s. Its sessions keep running there", h.Name)
		return nil
	})
}

func (a *app) installHost(ctx context.Context) error {
	name := a.line.options["--host-install"]
	all, err := a.service.Hosts(ctx, api.None{})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(h api.Host) bool { return h.Name == name && h.Added != nil })
	if i < 0 {
		return api.Errorf(api.CodeNotFound, "no host %.64q was added here. Add it first, with: lake --host-add NAME TARGET", name)
	}
	if (transport.Hello{Built: all[i].Built}).NewerThan(transport.Self()) {
		return fmt.Errorf("%s has a newer Lake (%s) than this one (%s). Upgrade this machine instead", name, all[i].Version, transport.Self().Version)
	}
	spec := *all[i].Added
	executable, err := os.Executable()
	if err == nil {
		spec.Lake, err = hosts.Install(ctx, spec, executable)
	}
	if err != nil {
		return err
	}
	a.say("installed %s on %s", spec.Lake, name)
	// A new connection runs the new binary, which replaces an older node.
	return a.showHost(a.service.AddHost(ctx, spec))
}

func (a *app) stdio(ctx context.Context) error {
	if a.Terminal != nil {
		return usagef("--stdio is for a hub to run through ssh. To add this machine to one, run there: lake --host-add NAME TARGET")
	}
	runtime.GOMAXPROCS(1) // it only copies, and a second thread would cost each message a wake-up
	return a.node.ServeStdio(ctx, a.In, a.Raw)
}
