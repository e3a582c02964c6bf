package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLineWithGivesWhatLineGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, oneIn := range []int{1, 3, 500, 1 << 30} {
		var text strings.Builder
		for range 5000 {
			mark := ""
			if random.IntN(oneIn) == 0 {
				mark = "#"
			}
			fmt.Fprintf(&text, "{\"url\":\"%s%s\"}\n", strings.Repeat("x", random.IntN(300)), mark)
		}
		collect := func(next func(*Reader) (Line, error)) (lines []string) {
			r := Open(nil, strings.NewReader(text.String()), nil)
			for line, err := next(r); err == nil; line, err = next(r) {
				lines = append(lines, fmt.Sprint(line.Number, " ", string(line.Text)))
			}
			return lines
		}
		want := slices.DeleteFunc(collect((*Reader).Line), func(line string) bool { return !strings.Contains(line, "#") })
		if got := collect(func(r *Reader) (Line, error) { return r.LineWith([]byte(`#"`)) }); !slices.Equal(got, want) {
			t.Errorf("with a mark in one line of %d: got %d lines, want %d", oneIn, len(got), len(want))
		}
	}
}
