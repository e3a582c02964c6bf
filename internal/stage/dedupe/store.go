package dedupe

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/stage/dedupe/trap"
	"pipecrawl/internal/store/durable"
	"pipecrawl/internal/store/sortedset"
)

// A store is the set that a run reads, and the batch that it adds to, if it may write.
type store struct {
	*sortedset.Set
	batch *sortedset.Batch
}

func openStore(ctx context.Context, opts Options) (store, error) {
	switch {
	case opts.Set == "":
		return store{Set: new(sortedset.Set)}, nil
	case opts.DryRun:
		set, err := sortedset.Open(opts.Set, opts.Batch)
		return store{Set: set}, err
	}
	batch, err := sortedset.Begin(ctx, opts.Set, opts.Batch)
	if err != nil {
		return store{}, err
	}
	return store{batch.Set, batch}, nil
}

func (s store) Add(key, value []byte) error {
	if s.batch == nil {
		return nil
	}
	return s.batch.Add(key, value)
}

func (s store) Commit(note []byte) error {
	if s.batch == nil {
		return nil
	}
	return s.batch.Commit(note)
}

func (s store) Close() {
	if s.batch != nil {
		s.batch.Close()
	}
	s.Set.Close()
}

// List writes the URLs of a set, one a line, in order.
func List(dir string, out io.Writer) error {
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	set, err := sortedset.Open(dir, "")
	if err != nil {
		return err
	}
	defer set.Close()
	w, keys := bufio.NewWriterSize(out, 64<<10), set.From(nil)
	for err == nil && keys.Next() && trap.IsURL(keys.Key()) {
		_, err = w.Write(append(append(w.AvailableBuffer(), keys.Key()...), '\n'))
	}
	if err := keys.Err(); err != nil {
		return err
	}
	return w.Flush()
}

func ifExists(path string) *record.Reader {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		path = os.DevNull
	}
	return record.OpenFiles(path)
}

var errSome = errors.New("there is a record")

// writeRecords replaces a file, if one is named. Most levels have no
// record for it, and are spared the file and its syncs.
func writeRecords(path string, each func(visit func(*record.Record) error) error) error {
	fill := func(w io.Writer) error {
		out := record.NewWriter(w)
		if err := each(out.Write); err != nil {
			return err
		}
		return out.Flush()
	}
	_, err := os.Lstat(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) && each(func(*record.Record) error { return errSome }) == nil {
		return nil
	}
	return durable.WriteOutput(path, fill)
}
