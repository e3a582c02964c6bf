package fetch

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/page/htmldoc"
)

// isText reports whether a body of that media type belongs in a record. An event stream never ends.
func isText(media string) bool {
	return strings.HasPrefix(media, "text/") && media != "text/event-stream" || isData(media) || media == "application/javascript"
}

func isData(media string) bool {
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json") ||
		strings.HasSuffix(media, "/xml") || strings.HasSuffix(media, "+xml") && !strings.HasPrefix(media, "image/")
}

// decode returns a body in UTF-8, the name of its charset, and whether it was
// cut to fit room. What is not valid in a body that is UTF-8 already is replaced
// when the record is written.
func decode(raw []byte, media, label string, room int) (text []byte, name string, cut bool) {
	encoding, name := htmldoc.Charset(raw, media, label)
	text = raw
	if name != "utf-8" {
		text = make([]byte, min(3*len(raw)+utf8.UTFMax, room))
		n, _, err := encoding.NewDecoder().Transform(text, raw, true) // it replaces what it cannot read
		text, cut = text[:n], err != nil
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	kept := record.Fit(text, room) // control codes take six bytes each, so the next tool could else be handed six times --max-body
	return kept, name, cut || len(kept) < len(text)
}
