package render

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"pipecrawl/internal/store/durable"
)

const cacheLife = time.Hour

// A cache keeps answers on disk, for the pages that follow and for later runs.
// A fault of the disk costs only a request, so none is reported.
type cache struct {
	dir  string
	busy sync.Map // path → a channel that is closed when its reading or filling ends

	mu     sync.Mutex
	pruned time.Time
}

// get returns what is kept under key, or else what load gives. Tabs that want
// the same at once take turns, with their clocks paused, so that only the first loads it.
func (c *cache) get(ctx context.Context, key string, clock *clock, load func() (answer, error)) (answer, error) {
	sum := sha256.Sum256([]byte(key))
	path := filepath.Join(c.dir, hex.EncodeToString(sum[:]))
	unlock, err := c.lock(ctx, path, clock)
	if err != nil {
		return answer{}, err
	}
	defer unlock()
	if a, ok := readAnswer(path); ok {
		return a, nil
	}
	a, err := load()
	if err == nil && cacheable(a.Status) {
		c.prune()
		_ = os.Mkdir(c.dir, 0o700)
		_ = durable.Write(path, 0o600, func(w io.Writer) error { return gob.NewEncoder(w).Encode(a) })
	}
	return a, err
}

// cacheable reports whether the next page would get the same status.
func cacheable(status int) bool {
	return status < 400 || status == http.StatusNotFound || status == http.StatusGone
}

func (c *cache) lock(ctx context.Context, path string, clock *clock) (unlock func(), err error) {
	for mine := make(chan struct{}); ctx.Err() == nil; {
		theirs, taken := c.busy.LoadOrStore(path, mine)
		if !taken {
			return func() { c.busy.Delete(path); close(mine) }, nil
		}
		release := clock.pause()
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
		}
		release()
	}
	return nil, ctx.Err()
}

func readAnswer(path string) (a answer, ok bool) {
	f, err := os.Open(path)
	if err != nil {
		return a, false
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	ok = err == nil && fresh(info) && gob.NewDecoder(f).Decode(&a) == nil
	return a, ok
}

func fresh(info os.FileInfo) bool { return time.Since(info.ModTime()).Abs() < cacheLife }

// prune removes what has expired, at the first write and then once in a cacheLife.
func (c *cache) prune() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.pruned) < cacheLife {
		return
	}
	c.pruned = time.Now()
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !fresh(info) {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
