// Package voice turns speech into text, one phrase at a time. Sound is mono, in 16-bit
// samples at 16 kHz, and is only ever in memory.
//
// It is not part of Lake's Go API.
package voice

import "encoding/binary"

const (
	rate = 16000
	// frame is 20 ms, in bytes. The lengths below count frames.
	frame = rate * 2 / 50
	// A pause ends a phrase, as does its length. The lead is kept before its first sound,
	// and one with less speech than leastSpeech is a click.
	pause, longest, lead, leastSpeech = 35, 1250, 15, 5
	// loud is the mean level from which a frame counts as speech.
	loud = 250
)

// Splitter cuts sound at its pauses, so that text comes while a person still talks.
type Splitter struct {
	sound []byte
	// judged is how many of its frames have been, of which the last quiet were silent.
	judged, quiet, speech int
}

// Add gives the phrases that this sound completes.
func (s *Splitter) Add(sound []byte) (phrases [][]byte) {
	for s.sound = append(s.sound, sound...); len(s.sound) >= (s.judged+1)*frame; {
		if s.quiet++; level(s.sound[s.judged*frame:][:frame]) >= loud {
			s.quiet, s.speech = 0, s.speech+1
		}
		switch s.judged++; {
		case s.speech == 0 && s.judged > lead:
			s.sound, s.judged = s.sound[frame:], s.judged-1
		case s.speech > 0 && s.quiet >= pause, s.judged >= longest:
			phrases = append(phrases, s.End()...)
		}
	}
	return phrases
}

// End gives the phrase that is under way, if there is one.
func (s *Splitter) End() (phrases [][]byte) {
	if s.speech >= leastSpeech {
		phrases = [][]byte{s.sound[:s.judged*frame]}
	}
	*s = Splitter{sound: s.sound[s.judged*frame:]}
	return phrases
}

func level(sound []byte) int {
	sum := 0
	for i := 0; i < len(sound); i += 2 {
		sample := int(int16(binary.LittleEndian.Uint16(sound[i:])))
		sum += max(sample, -sample)
	}
	return sum * 2 / len(sound)
}
