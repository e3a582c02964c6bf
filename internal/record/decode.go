package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Decode sets the record from one JSON object, with its URL as written. It
// keeps nothing of line, and reuses the memory of the record's Body.
func (r *Record) Decode(line []byte) error {
	*r = Record{Body: r.Body[:0]}
	if !r.decodeFast(line) {
		*r = Record{Body: r.Body[:0]}
		if err := r.decodePlain(line); err != nil {
			return err
		}
	}
	if r.URL == "" {
		return errors.New(`the record has no "url"`)
	}
	return nil
}

// decodePlain reads any JSON object, and defines what decodeFast must give.
func (r *Record) decodePlain(line []byte) error {
	d := json.NewDecoder(bytes.NewReader(line))
	if t, err := d.Token(); err != nil || t != json.Delim('{') {
		return errors.New("not a JSON object")
	}
	for d.More() {
		name, err := d.Token()
		if err == nil {
			err = r.decodeField(d, fmt.Sprint(name))
		}
		if err != nil {
			return fmt.Errorf("bad JSON: %w", err)
		}
	}
	if _, err := d.Token(); err != nil {
		return errors.New("bad JSON: the object does not end")
	}
	if _, err := d.Token(); err != io.EOF {
		return errors.New("bad JSON: text after the object")
	}
	return nil
}

func (r *Record) decodeField(d *json.Decoder, name string) error {
	if field := r.field(name); field != nil {
		if err := d.Decode(field); err != nil {
			return fmt.Errorf("field %q: %w", name, err)
		}
		return nil
	}
	if name == "body" {
		var body string
		err := d.Decode(&body)
		r.Body = append(r.Body[:0], body...)
		return err
	}
	var value json.RawMessage
	if err := d.Decode(&value); err != nil {
		return err
	}
	unknown := bytes.NewBuffer(append(appendQuoted([]byte{','}, view(name)), ':'))
	err := json.Compact(unknown, value)
	r.Unknown += strings.ToValidUTF8(unknown.String(), "\uFFFD")
	return err
}

// decodeFast reads the lines that Append writes, bar those with unknown
// fields. The strings of a record share one allocation.
func (r *Record) decodeFast(line []byte) bool {
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' || !utf8.Valid(line) {
		return false
	}
	head, body, hasBody := cutBody(line[1 : len(line)-1])
	if hasBody {
		var n int
		if r.Body, n = appendUnquoted(r.Body, body); n != len(body) {
			return false
		}
	}
	s := scanner{rest: string(head)}
	for more := !r.takeLink(&s) || s.take(","); more; more = s.take(",") {
		switch field := r.field(s.name()).(type) {
		case *string:
			*field = s.text()
		case *int:
			*field = s.number()
		case *bool:
			*field = true
			s.expect("true")
		case *map[string]string:
			s.table(field)
		default:
			return false
		}
	}
	return !s.failed && s.rest == ""
}

// takeLink reads the fields that most lines start with, and most consist of, without looking their names up.
func (r *Record) takeLink(s *scanner) bool {
	if !s.take(`"url":"`) {
		return false
	}
	if r.URL = s.opened(); s.take(`,"depth":`) {
		s.take(" ")
		r.Depth = s.number()
	}
	if s.take(`,"from":"`) {
		r.From = s.opened()
	}
	if s.take(`,"kind":"`) {
		r.Kind = s.opened()
	}
	if s.take(`,"anchor":"`) {
		r.Anchor = s.opened()
	}
	r.External = s.take(`,"external":true`)
	return true
}

// cutBody parts the fields of an object at the opening quote of its body.
func cutBody(fields []byte) (head, body []byte, found bool) {
	const key = `body":` // a search is quicker from a rare byte than from a comma or quote
	head, body, _ = bytes.Cut(fields, []byte(key))
	head, named := bytes.CutSuffix(head, []byte(`"`))
	head, parted := bytes.CutSuffix(bytes.TrimSuffix(head, []byte(" ")), []byte(","))
	body, quoted := bytes.CutPrefix(bytes.TrimPrefix(body, []byte(" ")), []byte(`"`))
	if !named || !parted || !quoted {
		return fields, nil, false
	}
	return head, body, true
}

// field returns where the value of a known field goes, or nil.
func (r *Record) field(name string) any {
	switch name {
	case "url":
		return &r.URL
	case "depth":
		return &r.Depth
	case "from":
		return &r.From
	case "kind":
		return &r.Kind
	case "anchor":
		return &r.Anchor
	case "rel":
		return &r.Rel
	case "external":
		return &r.External
	case "skip":
		return &r.Skip
	case "lastmod":
		return &r.Lastmod
	case "orphan":
		return &r.Orphan
	case "pattern":
		return &r.Pattern
	case "reason":
		return &r.Reason
	case "status":
		return &r.Status
	case "type":
		return &r.Type
	case "location":
		return &r.Location
	case "error":
		return &r.Error
	case "detail":
		return &r.Detail
	case "bytes":
		return &r.Bytes
	case "ms":
		return &r.MS
	case "at":
		return &r.At
	case "etag":
		return &r.ETag
	case "modified":
		return &r.Modified
	case "charset":
		return &r.Charset
	case "headers":
		return &r.Headers
	case "truncated":
		return &r.Truncated
	case "rendered":
		return &r.Rendered
	case "blocked":
		return &r.Blocked
	case "title":
		return &r.Title
	case "description":
		return &r.Description
	case "lang":
		return &r.Lang
	case "canonical":
		return &r.Canonical
	case "noindex":
		return &r.NoIndex
	case "hash":
		return &r.Hash
	case "links":
		return &r.Links
	case "external_links":
		r.Counted = true
		return &r.ExternalLinks
	case "needs_js":
		return &r.NeedsJS
	}
	return nil
}
