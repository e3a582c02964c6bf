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
	if f := fieldNamed(name); f != nil {
		r.Counted = r.Counted || f.marksCounted()
		if err := d.Decode(f.pointer(r).Interface()); err != nil {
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
	return r.addUnknown(name, value)
}

func (r *Record) addUnknown(name string, value []byte) error {
	unknown := bytes.NewBuffer(append(appendQuoted([]byte{','}, view(name)), ':'))
	err := json.Compact(unknown, value)
	r.Unknown += strings.ToValidUTF8(unknown.String(), "\uFFFD")
	return err
}

// decodeFast reads the lines that Append writes, and the like from other
// programs. The strings of a record share one allocation.
func (r *Record) decodeFast(line []byte) bool {
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' || !utf8.Valid(line) {
		return false
	}
	rest, body, hasBody := cutBody(line[1 : len(line)-1])
	if hasBody {
		var n int
		r.Body, n = appendUnquoted(r.Body, body)
		if n != len(body) {
			return false
		}
	}
	s := scanner{rest: string(rest)}
	for more := !s.ordered(r, fields) || s.take(","); more; more = s.take(",") {
		name := s.name()
		if f := fieldNamed(name); f != nil {
			s.value(r, f)
		} else if name == "body" || r.addUnknown(name, view(s.raw())) != nil {
			return false
		}
	}
	return !s.failed && s.rest == ""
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
