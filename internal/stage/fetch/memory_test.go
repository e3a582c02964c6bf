package fetch

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestQueuesKeepTheirOrder(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		spool := scratch{dir: dir}
		defer spool.close()
		var queues [3]queue
		var want [3][]string
		for step, size := range rapid.SliceOfN(rapid.IntRange(-blockSize, 3*blockSize), 0, 200).Draw(t, "steps") {
			i := rapid.IntRange(0, 2).Draw(t, "queue")
			if size >= 0 {
				line := strings.Repeat(string(rune('a'+step%26)), size)
				if want[i] = append(want[i], line); queues[i].push(&spool, []byte(line+"\n")) != nil {
					t.Fatal("cannot push")
				}
			} else if len(want[i]) > 0 {
				if line, err := queues[i].pop(&spool); err != nil || string(line) != want[i][0] {
					t.Fatalf("got %.20q, %v", line, err)
				}
				want[i] = want[i][1:]
			}
			if queues[i].empty() != (len(want[i]) == 0) {
				t.Fatal("empty is wrong")
			}
		}
	})
}

func TestBodiesBeyondMemoryComeBackWhole(t *testing.T) {
	const limit = 5 << 20
	store := newBodies(limit, t.TempDir())
	defer store.close()
	random := rand.NewChaCha8([32]byte{})
	text := make([]byte, limit+20)
	_, _ = random.Read(text)
	held := map[*body][]byte{}
	for i, size := range []int{0, 1, smallBody, limit - 1, limit, limit + 1, limit + 9, 3 << 20, 3 << 20, 3 << 20, smallBody + 1, 1 << 20} {
		b, more, err := store.read(iotest.DataErrReader(bytes.NewReader(text[i:i+size])), -1)
		if held[b] = text[i : i+min(size, limit)]; err != nil || more != (size > limit) || store.used > bodyMemory {
			t.Fatalf("%d bytes: more %v, %v, %d in memory", size, more, err, store.used)
		}
	}
	var spare []byte
	for b, want := range held {
		if got, err := store.whole(b, &spare); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, want %d: %v", len(got), len(want), err)
		}
		store.release(b)
	}
	if store.used != 0 {
		t.Errorf("%d bytes are still lent", store.used)
	}
}
