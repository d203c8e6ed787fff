package voice

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestSoundIsCutAtItsPauses(t *testing.T) {
	speech := func(frames int) []byte { return bytes.Repeat([]byte{0, 16}, frames*frame/2) }
	silence := func(frames int) []byte { return make([]byte, frames*frame) }
	sound := slices.Concat(silence(100), speech(20), silence(10), speech(20), silence(100), speech(1), silence(100), speech(longest+10))
	for _, size := range []int{1, 333, len(sound)} {
		var s Splitter
		var phrases [][]byte
		for piece := range slices.Chunk(sound, size) {
			phrases = append(phrases, s.Add(piece)...)
		}
		var lengths []int
		for _, phrase := range append(phrases, s.End()...) {
			lengths = append(lengths, len(phrase)/frame)
		}
		if want := []int{lead + 50 + pause, longest, lead + 10}; !slices.Equal(lengths, want) {
			t.Errorf("in pieces of %d: got %v, want %v", size, lengths, want)
		}
	}
}

func TestAnEndpointGetsTheSoundAndCannotPressEnter(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil || r.Header.Get("Authorization") != "Bearer key" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		sound, _ := io.ReadAll(file)
		_, _ = fmt.Fprintf(w, `{"text": "%s\r%d\n%s\u001b%s %s\n"}`, sound[:4], len(sound), r.FormValue("model"), r.FormValue("language"), r.FormValue("prompt"))
	}))
	defer server.Close()
	t.Setenv("VOICE_KEY", "key")
	transcriber := Transcriber{Endpoint: server.URL, KeyEnv: "VOICE_KEY", Language: "de", Vocabulary: []string{"Lake", "tmux"}}
	if text, err := transcriber.Transcribe(t.Context(), make([]byte, 100)); err != nil || text != "RIFF 144 whisper-1 de Lake, tmux" {
		t.Errorf("got %q, %v", text, err)
	}
	transcriber.KeyEnv = ""
	if _, err := transcriber.Transcribe(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("got %v", err)
	}
}
