package hosts

import (
	"bufio"
	"reflect"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"box": "box:5253", "box:22": "box:22", "box:lake": "box:5253", "::1": "[::1]:5253", "[::1]": "[::1]:5253", "[::1]:7": "[::1]:7",
		"": "", "box:": "", "box:65536": "", "me@box": "", "-box": "", "box/path": "",
	} {
		if got, _ := Address(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("me@box", "~/my apps/lake")
	f.Add("ssh://-oProxyCommand=x", "")
	f.Add("box", "a'b")
	f.Fuzz(func(t *testing.T, target, lake string) {
		spec := api.HostSpec{Name: "box", Target: target, Lake: lake}
		if Check(spec) != nil || IsPort(spec) {
			return
		}
		if target[0] == '-' || strings.ContainsAny(target, " \n;`$'") || strings.ContainsAny(stdioScript(lake), "'\n\\`!") {
			t.Errorf("%+v passed", spec)
		}
	})
}

func FuzzParseToken(f *testing.F) {
	f.Add(NewToken([]string{"box:5253"}, "SHA256:"+strings.Repeat("A", 43)).String() + "\r\n")
	f.Add(tokenPrefix + "e30")
	f.Fuzz(func(t *testing.T, text string) {
		token, err := ParseToken(text)
		if err != nil {
			return
		}
		if again, err := ParseToken(token.String()); token.Fingerprint() == "" || len(token.String()) < maxToken && (err != nil || !reflect.DeepEqual(again, token)) {
			t.Errorf("%+v came back as %+v, %v", token, again, err)
		}
	})
}

func FuzzLoginNoise(f *testing.F) {
	f.Add("Welcome\n\x00lake-mux")
	f.Fuzz(func(t *testing.T, noise string) {
		if sshFault(api.HostSpec{}, noise).Fault == "" {
			t.Errorf("%q names no fault", noise)
		}
		stream := noise + transport.StdioGreeting + "rest"
		r := bufio.NewReader(strings.NewReader(stream))
		_, want, _ := strings.Cut(stream, transport.StdioGreeting)
		if found := skipTo(r, transport.StdioGreeting); len(noise) < maxNoise/2 {
			if rest := new(strings.Builder); !found || must(r.WriteTo(rest)) != int64(len(want)) {
				t.Errorf("after %q: found %v, and then %q", noise, found, rest)
			}
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
