package extract

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/journal"
)

// The bodies file is a zstd stream. Each page is one frame, behind a label in
// a skippable frame, which zstd passes over. The label's numbers are little-endian:
//
//	0   labelStart
//	12  the format's version
//	16  the number of the page in the pages file, from 1
//	20  the size of the page's frame
//	24  its CRC-32
//
// A body is written before its page is recorded. On opening, the file is cut
// at the first frame that is damaged or belongs to no recorded page.
const (
	labelStart    = "\x50\x2a\x4d\x18" + "\x14\x00\x00\x00" + "body" // skippable, 20 bytes
	labelSize     = 28
	bodiesVersion = 1
)

var little = binary.LittleEndian

// A framer compresses records.
type framer struct {
	encoder *zstd.Encoder
	line    []byte
}

// frame fills the empty buffer out with the page's frame and its label, but for the page's number.
func (f *framer) frame(page *record.Record, out []byte) []byte {
	if f.encoder == nil {
		f.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), // fails only on bad options
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	}
	f.line = page.Append(f.line[:0])
	out = f.encoder.EncodeAll(f.line, append(out, make([]byte, labelSize)...))
	copy(out, labelStart)
	little.PutUint32(out[12:], bodiesVersion)
	little.PutUint32(out[20:], uint32(len(out)-labelSize))
	little.PutUint32(out[24:], crc32.ChecksumIEEE(out[labelSize:]))
	return out
}

type bodies struct {
	file   *os.File
	synced time.Time
}

func openBodies(path string, recorded int, warn func(string, ...any)) (*bodies, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	last, err := repairBodies(f, recorded)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	if last < recorded {
		warn("%s lacks the bodies of the last %d pages recorded, which are not fetched again", path, recorded-last)
	}
	return &bodies{file: f, synced: time.Now()}, nil
}

// repairBodies returns the number of the last page that keeps its body.
func repairBodies(f *os.File, recorded int) (last int, err error) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return recorded, err
	}
	in, whole := bufio.NewReader(f), int64(0)
	if start, _ := in.Peek(len(labelStart)); !strings.HasPrefix(labelStart, string(bytes.TrimRight(start, "\x00"))) {
		return 0, fmt.Errorf("%s was not written by extract --bodies and is left as it is; name another file", f.Name())
	}
	for {
		page, size, err := readFrame(in)
		if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
			return 0, fmt.Errorf("%s: %w", f.Name(), err)
		}
		if err != nil || page <= last || page > recorded {
			return last, f.Truncate(whole)
		}
		last, whole = page, whole+size
	}
}

// readFrame returns io.ErrUnexpectedEOF for a torn or damaged frame.
func readFrame(in io.Reader) (page int, size int64, err error) {
	label := make([]byte, labelSize)
	if _, err := io.ReadFull(in, label); err != nil {
		return 0, 0, err
	}
	if !bytes.HasPrefix(label, []byte(labelStart)) {
		return 0, 0, io.ErrUnexpectedEOF
	}
	if version := little.Uint32(label[12:]); version > bodiesVersion {
		return 0, 0, fmt.Errorf("its format is version %d, which needs a newer pipecrawl", version)
	}
	size, sum := int64(little.Uint32(label[20:])), crc32.NewIEEE()
	if _, err := io.CopyN(sum, in, size); err != nil {
		return 0, 0, err
	}
	if size == 0 || sum.Sum32() != little.Uint32(label[24:]) {
		return 0, 0, io.ErrUnexpectedEOF
	}
	return int(little.Uint32(label[16:])), labelSize + size, nil
}

func (b *bodies) write(frame []byte, page int) error {
	little.PutUint32(frame[16:], uint32(page))
	if _, err := b.file.Write(frame); err != nil || time.Since(b.synced) < time.Second {
		return err
	}
	b.synced = time.Now()
	return journal.Sync(b.file)
}
