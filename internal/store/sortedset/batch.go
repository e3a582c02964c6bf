package sortedset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipecrawl/internal/store/durable"
)

// The order of writes: a run is on the disk before the manifest that names it,
// and is removed only after one that does not. The first manifest comes before
// the first run, so runs without a manifest always mean damage.

const (
	// A batch merges no more than mergeShare times its own size plus mergeSlack,
	// so that a small one stays quick, unless the set has more than mostRuns.
	mergeShare = 16
	mergeSlack = 128 << 10
	mostRuns   = 24
)

// A Batch adds entries to a set, all or none. It holds the set's lock until Close.
type Batch struct {
	*Set // without this batch

	dir, name string
	lock      *os.File
	stored    bool // there is a manifest
	files     int
	added     runWriter
}

// Begin waits for the lock of a set, which it creates if need be. If name is
// that of the newest batch, this one will take its place.
func Begin(ctx context.Context, dir, name string) (*Batch, error) {
	if err := prepare(dir); err != nil {
		return nil, err
	}
	lock, err := durable.OpenLocked(filepath.Join(dir, lockFile), os.O_RDWR|os.O_CREATE, durable.LockUntil(ctx))
	if err != nil {
		return nil, err
	}
	b := &Batch{Set: new(Set), dir: dir, name: name, lock: lock}
	b.added.create = b.createRun
	m, err := readManifest(dir)
	if m != nil {
		b.stored, b.files = true, m.Files
		b.Set, err = openLayer(dir, m.before(name))
	}
	if err != nil {
		_ = b.lock.Close() // nothing was written to it
		return nil, err
	}
	return b, nil
}

// prepare makes the directory, and keeps even the lock file out of one that is not ours.
func prepare(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, lockFile)); err == nil {
		return nil
	}
	if _, err := readManifest(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return durable.Sync(filepath.Join(dir, ".."))
}

// Add takes entries in ascending order of key.
func (b *Batch) Add(key, value []byte) error { return b.added.add(key, value) }

func (b *Batch) createRun() (runFile, string, error) {
	if !b.stored {
		if err := b.store(new(manifest)); err != nil {
			return nil, "", err
		}
	}
	b.files++
	name := fmt.Sprintf(runName, b.files)
	f, err := durable.Create(filepath.Join(b.dir, name), 0o666)
	if err != nil {
		return nil, "", err
	}
	return f, name, nil
}

func (b *Batch) store(m *manifest) error {
	if err := m.write(b.dir); err != nil || b.stored {
		return err
	}
	b.stored = true
	// Without this mark, a small set that lost its manifest would pass for a new one.
	_ = os.WriteFile(b.lock.Name(), []byte("\n"), 0o666)
	return nil
}

// Commit makes the batch part of the set, together with a note in JSON.
func (b *Batch) Commit(note []byte) error {
	added, err := b.added.finish()
	if err != nil {
		return err
	}
	earlier, err := b.compact(mergeShare*b.added.run.Size + mergeSlack)
	if err != nil {
		return err
	}
	m := &manifest{Files: b.files, Batch: b.name, Earlier: layer{earlier, b.Note}, Newest: layer{added, note}}
	if err := b.store(m); err != nil {
		return err
	}
	b.sweep(slices.Concat(earlier, added))
	return nil
}

// compact merges the newest runs for as long as the one before them is inline
// or at most twice their size. That keeps the number of runs logarithmic.
func (b *Batch) compact(effort int64) ([]*run, error) {
	keep, size := len(b.Runs), int64(0)
	for ; keep > 0; keep-- {
		r := b.Runs[keep-1]
		if keep < mostRuns && (size > 0 && r.Name != "" && r.Size > 2*size || len(b.Runs) < mostRuns && size+r.Size > effort) {
			break
		}
		size += r.Size
	}
	if len(b.Runs)-keep < 2 {
		return b.Runs, nil
	}
	w := runWriter{create: b.createRun}
	defer w.discard()
	if err := Each((&Set{layer: layer{Runs: b.Runs[keep:]}}).From(nil), w.add); err != nil {
		return nil, err
	}
	merged, err := w.finish()
	return slices.Concat(b.Runs[:keep], merged), err
}

// sweep removes runs that were merged or replaced, and those of batches that
// died. What it cannot remove does no harm, and the next sweep tries again.
func (b *Batch) sweep(live []*run) {
	entries, _ := os.ReadDir(b.dir)
	for _, e := range entries {
		ours := isRun(strings.TrimSuffix(strings.TrimPrefix(e.Name(), "."), ".tmp"))
		if ours && !slices.ContainsFunc(live, func(r *run) bool { return r.Name == e.Name() }) {
			_ = os.Remove(filepath.Join(b.dir, e.Name()))
		}
	}
}

// Close unlocks the set. A batch that was not committed leaves it as it was.
func (b *Batch) Close() {
	b.added.discard()
	b.Set.Close()
	_ = b.lock.Close() // nothing was written through it
}
