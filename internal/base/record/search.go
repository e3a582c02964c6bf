package record

import "bytes"

// LineWith is Line for the next line that holds part. It passes over the
// others a buffer at a time, so a search for what is rare costs little more than the reading.
func (r *Reader) LineWith(part []byte) (Line, error) {
	for {
		if r.source != nil {
			r.source.passLinesWithout(part)
		}
		line, err := r.Line()
		if err != nil || bytes.Contains(line.Text, part) {
			return line, err
		}
	}
}

func (s *source) passLinesWithout(part []byte) {
	if len(s.pending) > 0 || len(s.held) > 0 || s.table != nil {
		return
	}
	text, _ := s.text.Peek(s.text.Buffered()) // neither this nor Discard reads, so neither fails
	text, _, _ = bytes.Cut(text, part)
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	s.number += bytes.Count(text, []byte("\n"))
	_, _ = s.text.Discard(len(text))
}
