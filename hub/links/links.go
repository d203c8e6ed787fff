// Package links makes and checks lake-terminal:// URIs. One names an action and a
// session, and nothing else.
//
// It is not part of Lake's Go API.
package links

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// Scheme starts every link.
const Scheme = "lake-terminal"

// The actions.
const (
	Attach  = "attach"
	View    = "view"
	Kill    = "kill"
	OpenWeb = "open-web"
)

// Actions lists them.
func Actions() []string { return []string{Attach, View, Kill, OpenWeb} }

// How long a link lasts.
const (
	UsualLife   = 10 * time.Minute
	LongestLife = 7 * 24 * time.Hour
)

const maxURI = 1024

// Link is what a URI says.
type Link struct {
	URI       string    `json:"uri"`
	Action    string    `json:"action"`
	Session   string    `json:"session"`
	ExpiresAt time.Time `json:"expires_at"`
	Nonce     string    `json:"-"`
}

// Make signs a new link.
func Make(key []byte, action, session string, expires time.Time) (Link, error) {
	if !slices.Contains(Actions(), action) {
		return Link{}, api.Errorf(api.CodeInvalid, "a link cannot %.40q. Choose one of: %s", action, strings.Join(Actions(), ", "))
	}
	l := Link{Action: action, Session: session, ExpiresAt: time.UnixMilli(expires.UnixMilli()).UTC(), Nonce: strings.ToLower(rand.Text())}
	l.URI = l.signed(key)
	return l, nil
}

// signed has no "&", which shells and cmd would act on.
func (l Link) signed(key []byte) string {
	text := fmt.Sprintf("%s://%s/%s/%d/%s", Scheme, l.Action, url.PathEscape(l.Session), l.ExpiresAt.UnixMilli(), l.Nonce)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return fmt.Sprintf("%s/%x", text, mac.Sum(nil)[:16])
}

func parse(uri string) (Link, error) {
	if rest, ours := strings.CutPrefix(uri, Scheme+"://"); ours && len(uri) <= maxURI {
		if parts := strings.Split(rest, "/"); len(parts) == 5 && slices.Contains(Actions(), parts[0]) {
			session, badSession := url.PathUnescape(parts[1])
			expires, badTime := strconv.ParseInt(parts[2], 10, 64)
			if badSession == nil && badTime == nil {
				return Link{URI: uri, Action: parts[0], Session: session, ExpiresAt: time.UnixMilli(expires).UTC(), Nonce: parts[3]}, nil
			}
		}
	}
	return Link{}, refused("is not one of Lake's")
}

// Check accepts a link only as Make wrote it, and in time.
func Check(key []byte, uri string, now time.Time) (Link, error) {
	switch l, err := parse(uri); {
	case err != nil:
		return Link{}, err
	case !hmac.Equal([]byte(l.signed(key)), []byte(uri)):
		return Link{}, refused("has been altered, or is another node's")
	case !now.Before(l.ExpiresAt):
		return Link{}, refused("has expired")
	default:
		return l, nil
	}
}

// ErrUsed is the refusal of a link's second use.
func ErrUsed() error { return refused("has been used") }

func refused(why string) error {
	return api.Errorf(api.CodeDenied, "this link %s. Make a new one with: lake --uri ACTION SESSION", why)
}
