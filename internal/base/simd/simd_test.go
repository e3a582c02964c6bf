package simd

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

type failer interface{ Fatalf(string, ...any) }

// A form is one way to do each loop.
type form struct {
	name             string
	mark             func(*Classes, []Masks, []byte)
	keep             func(dst, text []byte, masks []uint64) int
	escape, unescape func(dst, src []byte) (int, int)
}

var forms = []form{
	{"this processor's", mark, keep, escape, unescape},
	{"portable", markPortable, keepPortable, escapePortable, unescapePortable},
}

// A fence is memory whose end cannot be read or written past.
type fence []byte

const fenceSize = 1 << 16

func newFence(t testing.TB) fence {
	memory, err := unix.Mmap(-1, 0, 2*fenceSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		t.Cleanup(func() { _ = unix.Munmap(memory) })
		err = unix.Mprotect(memory[fenceSize:], unix.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return memory[:fenceSize:fenceSize]
}

func (f fence) room(n int) []byte { return f[len(f)-n:] }

func (f fence) holding(text []byte) []byte { return append(f.room(len(text))[:0], text...) }

// A checker runs the loops up against fences.
type checker struct{ dst, src fence }

func newChecker(t testing.TB) checker { return checker{newFence(t), newFence(t)} }

var members = [8]string{"<", `"`, "aAbB", "\x00", "\xff\xfe", "\t\n\f\r", "<>", ""}

func (c checker) masks(t failer, text []byte) {
	text = c.src.holding(text[:len(text)/BlockSize*BlockSize])
	want := make([]Masks, len(text)/BlockSize)
	var kept []byte
	keeps := make([]uint64, len(want))
	for i, b := range text {
		for class, bytes := range members {
			if strings.IndexByte(bytes, b) >= 0 {
				want[i/BlockSize][class] |= 1 << (i % BlockSize)
			}
		}
		if b&1 == 1 {
			kept, keeps[i/BlockSize] = append(kept, b), keeps[i/BlockSize]|1<<(i%BlockSize)
		}
	}
	for _, f := range forms {
		got, dst := make([]Masks, len(want)), c.dst.room(len(text))
		if f.mark(NewClasses(members), got, text); !slices.Equal(got, want) {
			t.Fatalf("%s: %q is marked %x, want %x", f.name, text, got, want)
		}
		if n := f.keep(dst, text, keeps); !bytes.Equal(dst[:n], kept) {
			t.Fatalf("%s: of %q it keeps %q, want %q", f.name, text, dst[:n], kept)
		}
	}
}

func special(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

func (c checker) ordinary(t failer, text []byte) {
	text = c.src.holding(text)
	want := slices.IndexFunc(append(slices.Clone(text), 0), special)
	isASCII := func(text []byte) bool { return !slices.ContainsFunc(text, func(b byte) bool { return b > 0x7f }) }
	if n, ascii := Ordinary(text); n != want || ascii && !isASCII(text[:n]) || !ascii && isASCII(text) {
		t.Fatalf("%q starts with %d ordinary bytes, not %d, %v", text, want, n, ascii)
	}
}

// latin1 makes any bytes valid text, which encoding/json then leaves alone.
func latin1(text []byte) string {
	runes := make([]rune, len(text))
	for i, b := range text {
		runes[i] = rune(b)
	}
	return string(runes)
}

func standsFor(escaped, text []byte) bool {
	var got string
	return json.Unmarshal([]byte(`"`+latin1(escaped)+`"`), &got) == nil && got == latin1(text)
}

// escapes returns the most that a form left undone.
func (c checker) escapes(t failer, text []byte, room int) (left int) {
	text = c.src.holding(text)
	for _, f := range forms {
		dst := c.dst.room(room)
		written, read := f.escape(dst, text)
		if !standsFor(dst[:written], text[:read]) {
			t.Fatalf("%s: %q is escaped as %q", f.name, text[:read], dst[:written])
		}
		left = max(left, len(text)-read)
	}
	return left
}

func (c checker) unescapes(t failer, escaped []byte) (left int) {
	escaped = c.src.holding(escaped)
	for _, f := range forms {
		dst := c.dst.room(len(escaped))
		written, read := f.unescape(dst, escaped)
		if !standsFor(escaped[:read], dst[:written]) {
			t.Fatalf("%s: %q is unescaped as %q", f.name, escaped[:read], dst[:written])
		}
		left = max(left, len(escaped)-read)
	}
	return left
}

func joined(pieces ...string) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		return []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 100, 300).Draw(t, "pieces"), ""))
	})
}

func TestSpecialsAgreesWithSpecial(t *testing.T) {
	for c := range 256 {
		for _, neighbour := range []byte{0, '"', '\\', 'a', 0x7f, 0xff} {
			b := block(bytes.Repeat([]byte{neighbour}, BlockSize))
			b[c%BlockSize] = byte(c)
			for i, m := 0, specialsOf(&b); i < BlockSize; i++ {
				if marked := m>>i&1 == 1; marked != special(b[i]) {
					t.Fatalf("byte %d of %q: marked is %v", i, b, marked)
				}
			}
		}
	}
}

func TestMasks(t *testing.T) {
	c := newChecker(t)
	rapid.Check(t, func(t *rapid.T) {
		c.masks(t, rapid.SliceOfN(rapid.Byte(), 0, 300).Draw(t, "bytes"))
		c.masks(t, joined("<", ">", `"`, "a", "B", "\x00", "\xfe", "\n", "  ").Draw(t, "text"))
	})
}

func TestUsualTextIsTakenToItsLastBlocks(t *testing.T) {
	c := newChecker(t)
	rapid.Check(t, func(t *rapid.T) {
		text := joined("a", `"`, `\`, "\n", "\r", "\t", "é", "<b>/", "\x7f").Draw(t, "text")
		c.escapes(t, text, rapid.IntRange(0, 2*len(text)).Draw(t, "room"))
		if left := c.escapes(t, text, 2*len(text)+4*BlockSize); left >= 2*BlockSize {
			t.Fatalf("Escape leaves %d bytes", left)
		}
		if left := c.unescapes(t, joined("n", `\"`, `\n`, `\r`, `\t`, `\/`, "é", "<b>/").Draw(t, "escaped")); left >= 3*BlockSize {
			t.Fatalf("Unescape leaves %d bytes", left)
		}
	})
}

func TestEveryByteInEveryPlace(t *testing.T) {
	c := newChecker(t)
	for b := range 256 {
		for place := range BlockSize + 2 {
			for _, before := range []string{"", `\`, `\\`, `\n`} {
				text := slices.Concat(bytes.Repeat([]byte("n"), place), []byte(before), []byte{byte(b)}, bytes.Repeat([]byte("t"), 3*BlockSize))
				for _, size := range []int{place, place + 1, place + 9, len(text)} {
					c.ordinary(t, text[:size])
				}
				c.escapes(t, text, 8*BlockSize)
				c.unescapes(t, text)
			}
		}
	}
}

func FuzzLoops(f *testing.F) {
	c := newChecker(f)
	f.Add([]byte(strings.Repeat("<a href=\"é\\\">\n", 30)), uint16(500))
	f.Add([]byte(strings.Repeat(`<a href=\"é\">\n`, 30)), uint16(65))
	f.Fuzz(func(t *testing.T, text []byte, room uint16) {
		text = text[:min(len(text), fenceSize)]
		c.masks(t, text)
		c.ordinary(t, text)
		c.escapes(t, text, int(room))
		c.unescapes(t, text)
	})
}
