package wiring

import (
	"context"
	"encoding/json"
	"os"
	"sync"

	"github.com/lake-terminal/lake/hub/web"
	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Bystander is the same node for someone who only watches. It does not start one that
// has been stopped.
func (c *Client) Bystander() api.Service { return transport.Client{Dial: c.socket} }

// webSetting holds the dashboard that was last started.
const webSetting = "web"

// dashboard is a web server, and the process that it lasts as long as.
type dashboard struct {
	web.Site
	Process proctree.ID `json:"process"`
	Boot    string      `json:"boot"`
}

var opDashboard = transport.Op[dashboard, web.Site]{Name: "node.web", Right: transport.Admin}

// Dashboard gives the web dashboard that runs. If none does, it registers the one that
// this process offers, which may be the zero value.
func (c *Client) Dashboard(ctx context.Context, offer web.Site) (web.Site, error) {
	self, _ := proctree.Identify(os.Getpid())
	return opDashboard.Call(ctx, c.dial, dashboard{Site: offer, Process: self})
}

func dashboardRoute(n *node.Node) transport.Route {
	var mu sync.Mutex
	return opDashboard.Handle(func(ctx context.Context, offer dashboard) (web.Site, error) {
		mu.Lock()
		defer mu.Unlock()
		var last dashboard
		text, err := n.Setting(ctx, webSetting)
		if offer.Boot = n.BootID(); json.Unmarshal([]byte(text), &last) == nil && last.Boot == offer.Boot && last.Process.Alive() {
			return last.Site, nil
		}
		if err != nil || offer.Port == 0 {
			return web.Site{}, err
		}
		encoded, _ := json.Marshal(offer) // plain data cannot fail
		return offer.Site, n.SetSetting(ctx, webSetting, string(encoded))
	})
}
