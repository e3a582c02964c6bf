package scrape

import (
	"bufio"
	"fmt"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/store/sortedset"
)

type writer struct {
	Options
	in  *record.Reader
	out *bufio.Writer

	lines, written, withoutBody int
}

func (w *writer) writeAll(jobs <-chan *job) error {
	if w.CSV {
		_, _ = w.out.Write(header(w.Options.Options)) // Flush returns its error
	}
	write := func(_, output []byte) error {
		_, err := w.out.Write(output)
		return err
	}
	if !w.Sort {
		return w.each(jobs, write)
	}
	sorter := sortedset.NewSorter(16<<20, "")
	defer func() { _ = sorter.Close() }() // only scratch space
	if err := w.each(jobs, sorter.Add); err != nil {
		return err
	}
	return sorter.Each(write)
}

func (w *writer) each(jobs <-chan *job, write func(url, output []byte) error) (err error) {
	for j := range jobs {
		<-j.done
		w.lines++
		switch {
		case j.malformed != nil:
			err = w.in.Malformed(j.line, j.malformed)
		case j.failed != nil:
			err = j.failed
		case j.lacksBody:
			w.withoutBody++
		case j.output != nil:
			w.written++
			err = write([]byte(j.url), j.output)
		}
		if err == nil && len(jobs) == 0 { // the input may be a slow crawl
			err = w.out.Flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// explain says why pages are missing from the output, where the user may not expect it.
func (w *writer) explain() error {
	const advice = "give the output of fetch, or a crawl made with --keep-bodies"
	switch {
	case w.withoutBody > w.written:
		return fmt.Errorf("the input lacks the body of %d of its %d pages; %s", w.withoutBody, w.withoutBody+w.written, advice)
	case w.withoutBody > 0:
		w.Warn("pages passed over because they lack their body: %d; %s", w.withoutBody, advice)
	case w.lines > 0 && w.written == 0:
		w.Warn("nothing to scrape: no record is an HTML page that answered 2xx")
	}
	return nil
}
