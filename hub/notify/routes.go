package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

const sendWait = 15 * time.Second

// markup is what both the desktop's and Slack's messages must have escaped.
var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// toCommand passes the notice in variables, so that none of its text is ever shell text.
func toCommand(ctx context.Context, command string, n notice) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env = append(os.Environ(), "LAKE_TITLE="+n.Title, "LAKE_MESSAGE="+n.Message, "LAKE_SESSION="+n.Session, "LAKE_EPISODE="+n.Episode, "LAKE_URI="+n.URI)
	return cmd.Run()
}

func toWebhook(ctx context.Context, settings Settings, n notice) error {
	body, kind := []byte(n.Message), "text/plain; charset=utf-8"
	switch {
	case settings.Format == "json":
		body, _ = json.Marshal(n) // plain data cannot fail
		kind = "application/json"
	case settings.Format == "slack", settings.Format == "" && strings.HasPrefix(settings.Webhook, "https://hooks.slack.com/"):
		body, _ = json.Marshal(struct {
			Text string `json:"text"`
		}{markup.Replace(n.Title + "\n" + n.Message)})
		kind = "application/json"
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, settings.Webhook, bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL is not valid")
	}
	req.Header.Set("Content-Type", kind)
	req.Header.Set("Title", mime.BEncoding.Encode("UTF-8", n.Title)) // ntfy's
	resp, err := http.DefaultClient.Do(req)
	// The URL's path may be the webhook's secret, and is kept out of the log.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	if err != nil {
		return err
	}
	if _ = resp.Body.Close(); resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %s", resp.Status)
	}
	return nil
}
