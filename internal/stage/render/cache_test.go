package render

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pipecrawl/internal/client/hoststate"
)

func TestCacheLoadsOnceWhileFresh(t *testing.T) {
	dir := filepath.Join(t.TempDir(), hoststate.ScriptCache)
	var loads atomic.Int32
	get := func(c *cache, key string, status int) {
		a, err := c.get(t.Context(), key, nil, func() (answer, error) {
			loads.Add(1)
			return answer{Status: status, Body: []byte(key)}, nil
		})
		if err != nil || a.Status != status || string(a.Body) != key {
			t.Errorf("got %+v, %v", a, err)
		}
	}
	want := func(when string, n int32) {
		t.Helper()
		if got := loads.Swap(0); got != n {
			t.Errorf("%s: %d loads, want %d", when, got, n)
		}
	}

	c := &cache{dir: dir}
	var tabs sync.WaitGroup
	for range 8 {
		tabs.Go(func() { get(c, "app.js", 200) })
	}
	tabs.Wait()
	want("eight tabs", 1)
	get(&cache{dir: dir}, "app.js", 200)
	want("the next run", 0)
	get(c, "failing.js", 500)
	get(c, "failing.js", 500)
	want("a server's error", 2)

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 || os.Truncate(files[0], 20) != nil {
		t.Fatalf("files: %v", files)
	}
	get(c, "app.js", 200)
	want("a torn file", 1)
	if err := os.Chtimes(files[0], time.Time{}, time.Now().Add(-cacheLife)); err != nil {
		t.Fatal(err)
	}
	if get(&cache{dir: dir}, "other.js", 200); exists(files[0]) {
		t.Error("an expired file stays")
	}
}

func TestClockStandsWhileHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, expired := time.Now(), make(chan struct{})
		c := startClock(20*time.Second, func() { close(expired) })
		time.Sleep(5 * time.Second)
		time.AfterFunc(time.Minute, c.pause())
		time.AfterFunc(2*time.Minute, c.pause())
		<-expired
		if got, want := time.Since(start), 2*time.Minute+20*time.Second; got != want {
			t.Errorf("expired after %v, want %v", got, want)
		}
	})
}
