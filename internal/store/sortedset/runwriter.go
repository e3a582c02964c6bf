package sortedset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

// inlineSize is the largest run that lies in the manifest. Such a run costs no
// file and no sync of its own, and is not worth starting a compressor for.
const inlineSize = 4 << 10

var encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(2*runBlockSize), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
})

// A runFile is where a run is written.
type runFile interface {
	io.Writer
	Commit() error
	Discard()
}

// A runWriter makes a run from entries in order. Of several with one key it keeps the first.
type runWriter struct {
	create func() (runFile, string, error) // called once the run outgrows the manifest
	run    run
	file   runFile

	block, index blockWriter
	first        []byte // the index's key for the block in hand
	started      bool
	plain        int // bytes of blocks so far, before compression
	frame        []byte

	writing errgroup.Group // compresses one block while the next fills
	spare   []byte         // that block
}

func (w *runWriter) add(key, value []byte) error {
	switch order := bytes.Compare(key, w.block.last); {
	case w.started && order == 0:
		return nil
	case order < 0:
		return errors.New("sortedset: keys were added out of order")
	case w.started && len(w.block.data) == 0:
		w.first = append(w.first[:0], key[:shared(key, w.block.last)+1]...)
	}
	w.started = true
	w.block.add(key, value)
	if len(w.block.data) < runBlockSize {
		return nil
	}
	return w.endBlock()
}

func (w *runWriter) endBlock() error {
	if err := w.writing.Wait(); err != nil || len(w.block.data) == 0 {
		return err
	}
	full, first := w.block.data, bytes.Clone(w.first)
	w.block.data, w.spare = w.spare[:0], full
	w.writing.Go(func() error {
		err := w.writeFrame(full)
		w.index.add(first, binary.AppendUvarint(nil, uint64(len(w.frame))))
		return err
	})
	return nil
}

func (w *runWriter) writeFrame(block []byte) error {
	w.plain += len(block)
	if w.plain <= inlineSize {
		w.frame = append(append(w.frame[:0], framePlain), block...)
	} else if e, err := encoder(); err == nil {
		w.frame = e.EncodeAll(block, append(w.frame[:0], frameZstd))
	} else {
		return err
	}
	w.frame = binary.LittleEndian.AppendUint32(w.frame, crc32.ChecksumIEEE(w.frame))
	return w.write(w.frame)
}

func (w *runWriter) write(data []byte) (err error) {
	w.run.Size += int64(len(data))
	if w.file == nil {
		w.run.Inline = append(w.run.Inline, data...)
		if w.plain <= inlineSize {
			return nil
		}
		if w.file, w.run.Name, err = w.create(); err != nil {
			return err
		}
		data, w.run.Inline = w.run.Inline, nil
	}
	_, err = w.file.Write(data)
	return err
}

// finish puts the run on the disk and returns it, or nothing if it has no entries.
func (w *runWriter) finish() ([]*run, error) {
	_ = w.endBlock() // Wait reports its error again
	if err := w.writing.Wait(); err != nil || !w.started {
		return nil, err
	}
	footer := binary.LittleEndian.AppendUint64(nil, uint64(w.run.Size))
	if err := w.writeFrame(w.index.data); err != nil {
		return nil, err
	}
	if err := w.write(footer); err != nil || w.file == nil {
		return []*run{&w.run}, err
	}
	return []*run{&w.run}, w.file.Commit()
}

func (w *runWriter) discard() {
	_ = w.writing.Wait() // nobody will read what it wrote
	if w.file != nil {
		w.file.Discard()
	}
}
