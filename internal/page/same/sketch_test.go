package same

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func sketchOf(t *testing.T, text string) *sketch {
	t.Helper()
	s, ok := parseSketch(Sketch([]byte(text)))
	if !ok {
		t.Fatalf("no sketch of %.60q", text)
	}
	return &s
}

// jaccard defines what a sketch estimates.
func jaccard(a, b []string) int {
	sides := map[[3]string]int{}
	for side, words := range [][]string{a, b} {
		for i := range len(words) - 2 {
			sides[[3]string(words[i:])] |= 1 << side
		}
	}
	both := 0
	for _, side := range sides {
		both += side / 3
	}
	return 100 * both / len(sides)
}

func shareBand(a, b *sketch) bool {
	for n, band := range a.bands() {
		if bytes.HasPrefix(b[int(n)*bandSize:], band) {
			return true
		}
	}
	return false
}

func TestSketchesEstimateSharedShingles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		a := make([]string, leastWords+random.IntN(2000))
		for i := range a {
			a[i] = fmt.Sprint("w", random.IntN(3000))
		}
		b := slices.Clone(a)
		for range random.IntN(len(a)/25 + 1) {
			b[random.IntN(len(b))] = fmt.Sprint("x", random.Int())
		}
		s, other := sketchOf(t, strings.Join(a, " ")), sketchOf(t, strings.Join(b, " "))
		got, want := s.alike(other), jaccard(a, b)
		if got < want-7 || got > want+7 {
			t.Errorf("texts of %d words are %d%% alike, and their sketches %d%%", len(a), want, got)
		}
		if want >= 93 && !shareBand(s, other) {
			t.Errorf("texts that are %d%% alike share no band", want)
		}
	}
}

func TestAlikeCountsEqualBinsAmongTheFilled(t *testing.T) {
	random, values := rand.New(rand.NewPCG(2, 2)), []byte{0, 0, 1, 0x7f, 0x80, 0x81, 0xff}
	for range 500 {
		var a, b sketch
		equal, filled := 0, 0
		for bin := range random.IntN(bins + 1) {
			a[bin], b[bin] = values[random.IntN(len(values))], values[random.IntN(len(values))]
			if a[bin] != 0 || b[bin] != 0 {
				filled++
			}
			if a[bin] != 0 && a[bin] == b[bin] {
				equal++
			}
		}
		if got, want := a.alike(&b), 100*equal/max(filled, 1); got != want {
			t.Fatalf("%x and %x are %d%% alike, want %d%%", a, b, got, want)
		}
	}
}

func TestWordsInAnyScript(t *testing.T) {
	var japanese, latin string
	for i := range 300 {
		japanese += string('一' + rune(i))
		latin += fmt.Sprint("Été", i, ",\n ")
	}
	if alike := sketchOf(t, japanese).alike(sketchOf(t, japanese+"です")); alike < 95 {
		t.Errorf("two more characters leave a text without spaces %d%% alike", alike)
	}
	if Sketch([]byte(latin)) != Sketch([]byte(strings.ReplaceAll(strings.ToLower(latin), ",\n", ""))) {
		t.Error("case and punctuation change a sketch")
	}
	if got := Sketch([]byte("Too short to tell.")); got != "" {
		t.Errorf("a short text has the sketch %s", got)
	}
}
