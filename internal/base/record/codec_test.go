package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

type failer interface{ Fatalf(string, ...any) }

func checkQuoting(t failer, s string) {
	quoted := appendQuoted([]byte("x"), []byte(s))[1:]
	var got string
	if err := json.Unmarshal(quoted, &got); err != nil || got != strings.ToValidUTF8(s, "\uFFFD") {
		t.Fatalf("%q is quoted as %s, which reads as %q, %v", s, quoted, got, err)
	}
	if text, n := appendUnquoted([]byte("x"), quoted[1:]); n != len(quoted)-1 || string(text) != "x"+got {
		t.Fatalf("%s is unquoted as %q, %d", quoted, text, n)
	}
}

// checkDecoding holds the fast path equal to the plain one, and that to encoding/json's idea of an object.
func checkDecoding(t failer, line string) {
	var fast, plain Record
	err := plain.decodePlain([]byte(line))
	if err == nil && !json.Valid([]byte(line)) {
		t.Fatalf("%q is accepted", line)
	}
	if !fast.decodeFast([]byte(line)) {
		return
	}
	fast.Body, plain.Body = append([]byte{}, fast.Body...), append([]byte{}, plain.Body...)
	if err != nil || !reflect.DeepEqual(fast, plain) {
		t.Fatalf("%q\nfast:  %+v\nplain: %+v, %v", line, fast, plain, err)
	}
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		n := rapid.SampledFrom([]int{0, 5, 150}).Draw(t, "least")
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), n, 2*n+3).Draw(t, "pieces"), "")
	})
}

var texts = joined("a", `"`, `\`, "\n", "\t", "é", "<b>&/", " ", strings.Repeat("long ", 13))

func TestQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkQuoting(t, texts.Draw(t, "text"))
		checkQuoting(t, texts.Draw(t, "before")+rapid.SampledFrom([]string{"\x00", "\x1f", "\xff"}).Draw(t, "odd")+texts.Draw(t, "after"))
	})
}

func TestFitLeavesWhatARecordHasRoomFor(t *testing.T) {
	empty := len((&Record{Body: []byte("x")}).Append(nil)) - 1
	rapid.Check(t, func(t *rapid.T) {
		text, room := rapid.SliceOf(rapid.Byte()).Draw(t, "text"), rapid.IntRange(0, 100).Draw(t, "room")
		kept := Fit(text, room)
		if size := len((&Record{Body: kept}).Append(nil)) - empty; size > room || len(kept) < min(len(text), room/6-3) {
			t.Fatalf("kept %d bytes, which take %d", len(kept), size)
		}
	})
}

func TestFitCutsBetweenCharactersToTheRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(joined("a", "\x00", "\n", "é", "😀").Draw(t, "text"), rapid.SampledFrom([]int{1, 200}).Draw(t, "times"))
		room := rapid.IntRange(0, 4*len(text)).Draw(t, "room")
		kept := Fit([]byte(text), room)
		spare := room - (len(appendQuoted(nil, kept)) - len(`""`))
		if spare < 0 || len(kept) < len(text) && spare >= utf8.UTFMax*longestEscape || !utf8.Valid(kept) {
			t.Fatalf("kept %d bytes of %d, with %d to spare", len(kept), len(text), spare)
		}
	})
}

func TestFastDecodingEqualsPlain(t *testing.T) {
	sound := joined("a", `\"`, `\\`, `\n`, `\/`, "é", strings.Repeat("long ", 13))
	rapid.Check(t, func(t *rapid.T) {
		for _, odd := range []string{"", `"`, `\`, `\u00e9`, `\ud83d\ude00`, `\ud83d\u0041`, `\ude00`, `\u+123`, `\b`, "\t", "\xff", `","title":"`} {
			text := sound.Draw(t, "before") + odd + sound.Draw(t, "after")
			checkDecoding(t, `{"url":"`+text+`"}`)
			checkDecoding(t, `{"url":"a","body":"`+text+`"}`)
			checkDecoding(t, `{"url": "a", "body": "`+text+`"}`)
		}
	})
}

// Every field is filled by reflection, so that one added later cannot be forgotten in the codec.
func TestEveryFieldSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Record{Counted: true, Body: []byte("." + texts.Draw(t, "body"))}
		for field, value := range reflect.ValueOf(&want).Elem().Fields() {
			switch {
			case field.Name == "Unknown" || field.Name == "Counted":
			case value.Type() == types[Object]:
				value.SetString(`{"noindex":true,"title":"a,\"}","words":0}`)
			case value.Kind() == reflect.String:
				value.SetString(rapid.String().Draw(t, field.Name))
			case value.Kind() == reflect.Int:
				value.SetInt(rapid.Int64Range(0, 1e9-1).Draw(t, field.Name))
			case value.Type() == types[List]:
				value.Set(reflect.ValueOf(rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, field.Name)))
			case value.Kind() == reflect.Map:
				value.Set(reflect.ValueOf(map[string]string{"a": texts.Draw(t, field.Name), "b": ""}))
			case value.Kind() == reflect.Bool:
				value.SetBool(rapid.Bool().Draw(t, field.Name))
			}
		}
		want.URL += "."
		line := bytes.TrimSuffix(want.Append(nil), []byte("\n"))
		checkDecoding(t, string(line))
		if !new(Record).decodeFast(line) {
			t.Fatalf("%s takes the slow path", line)
		}
		var got Record
		if err := got.Decode(line); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s reads as %+v, %v", line, got, err)
		}
	})
}

func TestOtherProgramsFieldsTakeTheFastPath(t *testing.T) {
	for line, fast := range map[string]bool{
		`{"url":"a","depth":1,"price":-1.5e3,"tags":["a,]","b\""],"x":{"y":[null,false]},"title":"t","body":"b"}`: true,
		`{"url": "a", "spider": {"name": "s", "n": [1, 2]}, "status": 200, "headers": {"a": "b"}, "body": "b"}`:   true,
		`{"antibody":"a","url":"a"}`: true,
		`{"url":"a","x":[1}`:         false,
		`{"url":"a","x":1 2}`:        false,
		`{"url":"a","x":}`:           false,
		`{"url":"a","x":1},"y":{}`:   false,
	} {
		if checkDecoding(t, line); new(Record).decodeFast([]byte(line)) != fast {
			t.Errorf("%s: the fast path should say %v", line, fast)
		}
	}
}

func TestColumnValues(t *testing.T) {
	page := Record{Title: "T", Bytes: 7, NoIndex: true, Headers: map[string]string{"a": "b"}}
	for name, want := range map[string]any{"title": "T", "lang": nil, "bytes": int64(7), "ms": int64(0), "noindex": true, "headers": `{"a":"b"}`} {
		if got := fieldNamed(name).Value(&page); got != want {
			t.Errorf("%s is %#v, want %#v", name, got, want)
		}
	}
}

func TestAnotherProgramsRecordIsRewrittenForGrep(t *testing.T) {
	var r Record
	err := r.Decode([]byte(`{ "body": "\u003cb\u003e\ud83d\ude00", "z": {"a": [1, 2]}, "external": false, "title": null, "a": "é", "url": "a\/b&c" }`))
	if got, want := string(r.Append(nil)), `{"url":"a/b&c","depth":0,"z":{"a":[1,2]},"a":"é","body":"<b>😀"}`+"\n"; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzQuoting(f *testing.F) {
	f.Add(strings.Repeat("<a href=\"é\\\">\n", 30))
	f.Add("\x00\xff")
	f.Fuzz(func(t *testing.T, s string) { checkQuoting(t, s) })
}

func FuzzDecoding(f *testing.F) {
	f.Add(`{"url":"a\/b","depth":10,"external":true,"headers":{"a":"b"},"external_links":0,"body":"` + strings.Repeat(`<a href=\"é\\\">\n`, 30) + `"}`)
	f.Add(`{"url":"\u0041","depth":01,"x":[{}]}`)
	f.Fuzz(func(t *testing.T, line string) { checkDecoding(t, line) })
}

func BenchmarkCodec(b *testing.B) {
	link := Record{URL: "https://example.com/2020/01/some-article.html", Depth: 3, From: "https://example.com/2020/01/", Kind: KindA, Anchor: "Some article"}
	page := Record{URL: link.URL}
	for i := range 5000 {
		page.Body = fmt.Appendf(page.Body, "<li class=\"row\"><a href=\"/%d\">%s</a></li>\n", i, strings.Repeat("x", i*i%97))
	}
	for name, r := range map[string]Record{"link": link, "page": page} {
		line := r.Append(nil)
		b.Run("append "+name, func(b *testing.B) {
			for b.SetBytes(int64(len(line))); b.Loop(); {
				line = r.Append(line[:0])
			}
		})
		b.Run("scan "+name, func(b *testing.B) {
			var into LinkLine
			for b.Loop() {
				into.Scan(line[:len(line)-1])
			}
		})
		b.Run("decode "+name, func(b *testing.B) {
			var into Record
			for b.SetBytes(int64(len(line))); b.Loop(); {
				_ = into.Decode(line[:len(line)-1])
			}
		})
	}
}
