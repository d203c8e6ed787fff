package notify

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWebhookFormats(t *testing.T) {
	posted := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- r.Header.Get("Content-Type") + " " + string(body)
	}))
	n := notice{Title: "a needs you", Message: "<!channel>"}
	for format, want := range map[string]string{
		"":      "text/plain; charset=utf-8 <!channel>",
		"slack": `application/json {"text":"a needs you\n\u0026lt;!channel\u0026gt;"}`,
		"json":  `application/json {"title":"a needs you","message":"\u003c!channel\u003e"`,
	} {
		if err := toWebhook(t.Context(), Settings{Webhook: server.URL, Format: format}, n); err != nil {
			t.Fatal(err)
		}
		if got := <-posted; !strings.HasPrefix(got, want) {
			t.Errorf("%q posted %s", format, got)
		}
	}
	server.Close()
	if err := toWebhook(t.Context(), Settings{Webhook: server.URL + "/sesame"}, n); err == nil || strings.Contains(err.Error(), "sesame") {
		t.Errorf("with the server gone: %v", err)
	}
}
