package sitemap

import (
	"io"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// A malformed is what is wrong with one record. The others are still read.
type malformed struct{ error }

// eachRecord calls visit for every record whose URL is sound. It is stricter than
// Reader.Each, which lets an unsound one through for fetch to answer.
func eachRecord(in *record.Reader, visit func(*record.Record) error) error {
	defer in.Close()
	var rec record.Record
	for {
		line, err := in.Line()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = visitLine(line, &rec, visit)
		}
		if bad, ok := err.(malformed); ok {
			err = in.Malformed(line, bad.error)
		}
		if err != nil {
			return err
		}
	}
}

func visitLine(line record.Line, rec *record.Record, visit func(*record.Record) error) (err error) {
	if line.Text[0] != '{' {
		err = line.Parse(rec)
	} else if err = rec.Decode(line.Text); err == nil {
		if rec.Skip == record.SkipInvalid || rec.Error == record.ErrorInvalid {
			return nil // already reported, by the record itself
		}
		rec.URL, err = canonical(rec.URL)
	}
	if err != nil {
		return malformed{err}
	}
	return visit(rec)
}

// canonical reads a record's URL. A link may be one that no person would type, such as http://a.test,b/.
func canonical(s string) (string, error) {
	url, err := weburl.Parse(s)
	if err != nil {
		url, _, err = weburl.Typed(s)
	}
	return url, err
}
